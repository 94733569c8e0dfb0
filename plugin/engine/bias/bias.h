// A bias is a function of a few variables, each of which is a function of many positions.
#pragma once

#include "bias/layout.h"

#include <stddef.h>

// The body of a function in the kernel dialect, which may read `constants` and `tables`.
//
// That of a term has a `Term term` (see term.cl), sets the gradient of each corner, and returns a real. That
// of a bias reads `values`, sets as many `slopes`, and returns the energy; those are precise.
typedef struct BiasFormula {
    const char *body;
    int first_constant;
    const double *tables;
    size_t table_size; // a multiple of four
} BiasFormula;

// A particle has four numbers: its position in a reference whose centre is the origin, and its weight in the
// group's centre. The weights add up to one.
typedef struct BiasGroup {
    size_t count;
    const int *particles;
    const double *weights;
} BiasGroup;

// With a formula, it is the sum of that over its terms. Their corners are particles, or the centres of its
// groups if it has any.
//
// Without one, it is the root-mean-square deviation of its one group from the best fit of the reference. For
// a reference of zeros, that is the radius of gyration.
typedef struct BiasVariable {
    BiasFormula formula;
    size_t term_count, corner_count, parameter_count, group_count;
    const int *corners;       // term by term
    const double *parameters; // likewise
    const BiasGroup *groups;
} BiasVariable;

typedef struct Bias {
    BiasFormula formula;
    int force_group;
    size_t variable_count; // up to MOST_VARIABLES
    const BiasVariable *variables;
} Bias;
