// The module that runs a formula over the pairs of a few members, without a list.
#pragma once

#include "formula/formula.h"

typedef struct MemberKernels {
    DeviceProgram *program;
    DeviceKernel *terms, *states;
    DeviceBuffer energies;
} MemberKernels;

typedef struct MemberWalk {
    Module module;
    Formula *formula;
    DeviceBuffer members, derivatives;
    MemberKernels evaluation, analysis; // the latter's energies are partial sums of TALLY_PARTS each
    DeviceBuffer state_globals, state_energies;
} MemberWalk;

// `walk` starts zeroed. The formula owns what it makes, so its module must leave the runtime first.
Status member_walk_initialize(MemberWalk *walk, Formula *formula, const int *members, int count);

void member_walk_select(MemberWalk *walk, bool is_analysis);

// As custom_state_energies.
Status member_walk_state_energies(MemberWalk *walk, const double *states, int state_count, double *energies);
