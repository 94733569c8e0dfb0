// Seeded random systems for tests. Running out of memory ends the program.
#pragma once

#include "model/model.h"

#include <stdint.h>

// Uniform in [0, 1). Any value seeds the state.
double test_random(uint64_t *state);

typedef struct TestSystem {
    ModelSpec spec; // points to the arrays below
    Parameters *particles;
    Exception *exceptions;
    double *positions; // three an atom
    int *types;
    PairCoefficients *table;
} TestSystem;

typedef enum BoxShape {
    BOX_CUBE,
    BOX_BRICK,
    BOX_TRICLINIC,
    BOX_DODECAHEDRON,
    BOX_OCTAHEDRON,
    BOX_SHAPE_COUNT
} BoxShape;

// A reduced box whose shortest diagonal element is `width`.
Box test_box(BoxShape shape, double width);

// Zeroed particles, exceptions and positions under stock's default settings, with a cutoff of 0.9 nm and the
// B-spline mesh.
TestSystem test_system_empty(Method method, Box box, int particle_count, int exception_count);

// A neutral fluid that fills the box, in chains of up to five bonded atoms. All pairs in a chain have
// exceptions, and those three or more bonds apart interact. Half of the atoms have no Lennard-Jones term.
// Atoms keep apart and are small enough that no single pair dominates the forces. In a thin fluid a chain can
// span half the box; two splits then agree only with periodic_exceptions.
TestSystem test_system_random(Method method, Box box, int particle_count, uint64_t seed);

// Gives a system from test_system_random a pair table that follows no mixing rule. Type 0 has only zeros.
void test_system_add_table(TestSystem *system, int type_count, bool with_c4, uint64_t seed);

// Moves each set of atoms joined by exceptions, which must be consecutive, by up to `reach` of each box
// vector.
void test_system_scatter(TestSystem *system, int reach, uint64_t seed);

void test_system_free(TestSystem *system);

static inline Status test_update_all(Model *model, const ModelSpec *spec) {
    const UpdateScope scope = whole_scope(spec);
    return model_update(model, spec, &scope);
}

// The root mean square length of a - b, over vectors of three. `b` may be NULL, for zero.
double test_rms_difference(const double *a, const double *b, int count);
