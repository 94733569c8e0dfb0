// A force as its user defined it.
#pragma once

#include "base/box.h"
#include "model/definition/additions.h"
#include "model/definition/alchemy.h"

#include <math.h>
#include <stddef.h>

#define COULOMB_CONSTANT 138.93545764438198 // kJ nm / (mol e^2)

enum { MODEL_MAX_PARTICLES = 100000000, MODEL_MAX_MESH_POINTS = 1000000000 };
enum { MODEL_MAX_EXCEPTIONS = 1000000000, MODEL_MIN_MESH_EDGE = 5, MODEL_MAX_MESH_EDGE = 100000 };

// In OpenMM's order.
typedef enum Method {
    METHOD_NO_CUTOFF,
    METHOD_CUTOFF_NON_PERIODIC,
    METHOD_CUTOFF_PERIODIC,
    METHOD_EWALD,
    METHOD_PME,
    METHOD_LJPME,
} Method;

typedef enum MeshMethod { MESH_AUTO, MESH_BSPLINE, MESH_PROLATE } MeshMethod;

typedef struct Parameters {
    double charge, sigma, epsilon; // an exception's charge is the product
} Parameters;

static inline bool parameters_are_equal(const Parameters *a, const Parameters *b) {
    return a->charge == b->charge && a->sigma == b->sigma && a->epsilon == b->epsilon;
}

static inline bool exception_is_zero(const Parameters *exception) {
    return exception->charge == 0 && exception->epsilon == 0;
}

typedef struct Exception {
    int atoms[2];
    Parameters parameters;
} Exception;

// Adds `scale` times a global parameter to a particle or an exception.
typedef struct Offset {
    int global, target;
    Parameters scale;
} Offset;

// Explicit PME parameters, or an alpha of zero.
typedef struct MeshRequest {
    double alpha;
    int size[3];
} MeshRequest;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one a force, so the order serves readers
typedef struct ModelSpec {
    Method method;
    MeshMethod mesh_method;
    double cutoff, switch_distance, solvent_dielectric, tolerance;
    bool use_switch, use_dispersion_correction, periodic_exceptions;
    bool split_is_visible; // a separate reciprocal group, or no direct space
    MeshRequest coulomb_request, dispersion_request;
    int largest_fft_factor; // stock rounds its mesh up to factors this small on this platform; 0: not at all
    bool ljpme_uses_switch; // as stock does on its GPU platforms alone
    // As stock does: parameters may be negative or not finite, and give NaN where the formulas do; and an
    // update ignores which particles a pure exclusion names.
    bool takes_any_value;
    PairAdditions additions;
    Alchemy alchemy;
    Box default_box;
    int particle_count, exception_count, global_count, particle_offset_count, exception_offset_count;
    const Parameters *particles;
    const Exception *exceptions;
    const double *global_defaults;
    const Offset *particle_offsets, *exception_offsets;
} ModelSpec;

static inline bool method_is_periodic(Method method) {
    return method >= METHOD_CUTOFF_PERIODIC;
}

static inline bool method_is_ewald_sum(Method method) {
    return method >= METHOD_EWALD;
}

// The square root of the particle's C6 coefficient.
static inline double dispersion_source(const Parameters *particle) {
    return 2 * sqrt(particle->epsilon) * particle->sigma * particle->sigma * particle->sigma;
}

// Indices from `begin` up to but not including `end`.
typedef struct Range {
    int begin, end;
} Range;

// Without items, the indices below the count.
typedef struct IndexList {
    const int *items;
    int count;
} IndexList;

static inline int index_at(IndexList list, int place) {
    return list.items ? list.items[place] : place;
}

// Where a spec may differ from the model's, besides in its offsets and its globals' defaults. Its particles
// and exceptions are read only at these indices and at the offsets' targets.
typedef struct UpdateScope {
    IndexList particles, exceptions;
    bool additions; // the additions and the alchemy
} UpdateScope;

static inline UpdateScope whole_scope(const ModelSpec *spec) {
    // NOLINTNEXTLINE(modernize-use-nullptr): C reads this too
    const UpdateScope scope = {{NULL, spec->particle_count}, {NULL, spec->exception_count}, true};
    return scope;
}
