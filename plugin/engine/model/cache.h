// What a model keeps so that a step, or a change of a few parameters, needs no pass over the particles.
#pragma once

#include "model/definition/offsets.h"
#include "model/definition/spec_copy.h"
#include "model/totals.h"

typedef struct ModelCache {
    SpecCopy copy;
    OffsetTable particle_table, exception_table;
    bool *has_offsets; // for each global
    SoftCore *next_cores;

    Totals totals;
    double coulomb_self, dispersion_self;  // the splits' potentials at zero
    double rest_integral, prolate_spacing; // of the Coulomb split
} ModelCache;
