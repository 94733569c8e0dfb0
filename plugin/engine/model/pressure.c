#include "model/pressure.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define BAR 0.0602214076 // kJ / (mol nm^3)

typedef struct Molecule {
    int atom_count;
    double mass, position_sum[3], momentum[3];
} Molecule;

// Whether OpenMM's rule for the nearest image would shift the vector between them.
static bool crosses_box(const MolecularState *state, int first, int second) {
    for (int axis = 0; axis < 3; axis++)
        if (fabs(state->positions[3 * first + axis] - state->positions[3 * second + axis]) >
            state->box.vectors[axis][axis] / 2)
            return true;
    return false;
}

Status pressure_check_term(const MolecularState *state, const int *atoms, int count, bool periodic) {
    for (int i = 0; i < count; i++) {
        if (atoms[i] < 0 || atoms[i] >= state->atom_count)
            return status_fail(STATUS_INVALID, "the Context has no particle %d", atoms[i]);
        if (state->molecules[atoms[i]] != state->molecules[atoms[0]])
            return status_fail(STATUS_UNSUPPORTED, "it joins particles %d and %d of different molecules",
                               atoms[0], atoms[i]);
        for (int j = 0; periodic && j < i; j++)
            if (crosses_box(state, atoms[j], atoms[i]))
                return status_fail(
                    STATUS_UNSUPPORTED,
                    "it joins particles %d and %d across the box, so their molecule is split or "
                    "bonded to its own periodic image",
                    atoms[j], atoms[i]);
    }
    return STATUS_OK;
}

static void sum_molecules(const MolecularState *state, Molecule *molecules) {
    for (int i = 0; i < state->atom_count; i++) {
        Molecule *molecule = &molecules[state->molecules[i]];
        molecule->atom_count++;
        molecule->mass += state->masses[i];
        for (int axis = 0; axis < 3; axis++) {
            molecule->position_sum[axis] += state->positions[3 * i + axis];
            molecule->momentum[axis] += state->masses[i] * state->velocities[3 * i + axis];
        }
    }
}

static double kinetic_part(const Molecule *molecules, int count, int a, int b) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        if (molecules[i].mass != 0)
            sum += molecules[i].momentum[a] * molecules[i].momentum[b] / molecules[i].mass;
    return sum;
}

// The share of the atomic virial that comes from stretching the molecules.
static double internal_part(const MolecularState *state, const Molecule *molecules, const double *forces,
                            int a, int b) {
    double sum = 0;
    for (int i = 0; i < state->atom_count; i++) {
        const Molecule *molecule = &molecules[state->molecules[i]];
        const double centre = molecule->position_sum[b] / molecule->atom_count;
        sum += forces[3 * i + a] * (state->positions[3 * i + b] - centre);
    }
    return sum;
}

Status pressure_tensor(const MolecularState *state, const double virial[3][3], const double *forces,
                       double pressure[3][3]) {
    Molecule *molecules;
    TRY(ALLOCATE(molecules, state->molecule_count));
    sum_molecules(state, molecules);
    const double scale = 1 / (box_volume(&state->box) * BAR);
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            pressure[a][b] = scale * (kinetic_part(molecules, state->molecule_count, a, b) + virial[a][b] -
                                      internal_part(state, molecules, forces, a, b));
    free(molecules);
    return STATUS_OK;
}
