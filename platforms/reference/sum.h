// What the parts of the reference sum share.
#pragma once

#include "model/model.h"

// One evaluation in progress. Each part adds its forces, its energy and its virial.
typedef struct Sum {
    const Model *model;
    Box box;
    const double (*positions)[3];
    double (*forces)[3]; // NULL if they are not wanted
    bool wants_virial;
    Analysis totals;
    double (*gradient)[3]; // as in model/alchemy/lambda_derivatives.h; NULL if it is not wanted

    // For a sum in reciprocal space, with a number for each perturbed particle. Either may be NULL.
    const double *trial; // sources in place of all particles' own
    double *potentials;  // to set
} Sum;

// The particles that have sources.
static inline IndexList source_particles(const Sum *sum) {
    const Model *model = sum->model;
    return sum->trial ? (IndexList){model->perturbation.particles, model->perturbation.particle_count}
                      : (IndexList){NULL, model->spec.particle_count};
}

static inline double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Adds `scale` times the outer product of a vector with itself.
static inline void add_outer_product(double tensor[3][3], double scale, const double vector[3]) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            tensor[row][column] += scale * (vector[row] * vector[column]);
}

static inline void add_to_diagonal(double tensor[3][3], double value) {
    for (int axis = 0; axis < 3; axis++)
        tensor[axis][axis] += value;
}

// The position's coordinate along a box vector, wrapped into [0, 1]; rounding can give 1.
static inline double wrapped_fraction(const Box *reciprocal, int axis, const double position[3]) {
    const double fraction = dot(reciprocal->vectors[axis], position);
    return fraction - floor(fraction);
}
