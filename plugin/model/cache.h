// What a model keeps so that a step, or a change of a few parameters, needs no pass over the particles.
#pragma once

#include "model/offsets.h"
#include "model/totals.h"

// The arrays that the model's spec points to.
typedef struct SpecCopy {
    Parameters *particles;
    Exception *exceptions;
    double *global_defaults;
    Offset *particle_offsets, *exception_offsets;
    int *types, *subsets, *derivatives;
    PairCoefficients *table;
    Coupling *couplings;
    EndState *particle_ends, *exception_ends;
} SpecCopy;

typedef struct ModelCache {
    SpecCopy copy;
    OffsetTable particle_table, exception_table;
    OffsetTable default_table, next_default_table; // the particles at the globals' defaults
    bool *has_offsets;                             // for each global
    SoftCore *next_cores;

    Totals totals;
    double coulomb_self, dispersion_self;  // the splits' potentials at zero
    double rest_integral, prolate_spacing; // of the Coulomb split
} ModelCache;
