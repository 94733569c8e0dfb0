// Specialises the kernels' pair potential for a model, and holds its lookup tables.
#pragma once

#include "nonbonded/particles/particles.h"

typedef struct Potential {
    const Particles *particles;
    double cutoff;
    DeviceTable lj_table, coulomb_table; // empty where unused
} Potential;

Status potential_initialize(Potential *potential, const Particles *particles, double cutoff);

Status potential_upload_lj_table(Potential *potential);
// All but the macros of define_cutoff.
void potential_define(const Potential *potential, ProgramText *text);
