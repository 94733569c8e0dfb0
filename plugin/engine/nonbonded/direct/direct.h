// Direct space: a pair pass with Lennard-Jones and Coulomb as its evaluator.
#pragma once

#include "nonbonded/direct/potential.h"
#include "pairs/pair_pass.h"

typedef struct Direct {
    const Particles *particles;
    Potential potential;
    Exclusions exclusions;
    Evaluator evaluator;
    PairPass pass;
} Direct;

// `direct` starts zeroed.
Status direct_initialize(Direct *direct, const Particles *particles);
