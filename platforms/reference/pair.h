// What the sums over pairs share.
#pragma once

#include "reference/sum.h"

// Sets `delta` to a - b and returns its squared length. In a box, that is the image in the brick around the
// origin, which is the only one that can be inside the cutoff.
static inline double separation(const Box *box, const double a[3], const double b[3], double delta[3]) {
    for (int axis = 0; axis < 3; axis++)
        delta[axis] = a[axis] - b[axis];
    for (int axis = 2; box && axis >= 0; axis--) {
        const double *vector = box->vectors[axis];
        if (fabs(delta[axis]) < 0.5 * vector[axis])
            continue;
        const double images = floor(delta[axis] / vector[axis] + 0.5);
        for (int component = 0; component <= axis; component++)
            delta[component] -= images * vector[component];
    }
    return dot(delta, delta);
}

static inline double squared_cutoff(const ModelSpec *spec) {
    return spec->method == METHOD_NO_CUTOFF ? INFINITY : spec->cutoff * spec->cutoff;
}

// `force` is -dE/dr over r.
static inline void add_pair_force(Sum *sum, int i, int j, double force, const double delta[3]) {
    if (sum->wants_virial)
        add_outer_product(sum->totals.virial, force, delta);
    for (int axis = 0; sum->forces && axis < 3; axis++) {
        sum->forces[i][axis] += force * delta[axis];
        sum->forces[j][axis] -= force * delta[axis];
    }
}

static inline void mark_exclusions(bool *marks, const Model *model, int atom, bool excluded) {
    for (int entry = model->exclusion_starts[atom]; entry < model->exclusion_starts[atom + 1]; entry++)
        marks[model->exclusions[entry]] = excluded;
}
