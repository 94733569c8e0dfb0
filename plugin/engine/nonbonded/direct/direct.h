// Direct space: a pair pass with Lennard-Jones and Coulomb as its evaluator, and the exceptions.
#pragma once

#include "nonbonded/direct/potential.h"
#include "pairs/pair_pass.h"

typedef struct Direct {
    const Particles *particles;
    Potential potential;
    Exclusions exclusions;
    DeviceBuffer exception_atoms, exceptions;
    Evaluator evaluator;
    PairPass pass;
} Direct;

// `direct` starts zeroed. The exceptions are yet to be placed and written.
Status direct_initialize(Direct *direct, const Particles *particles);

// Follows the runtime's order of atoms, and waits for the device.
Status direct_place_exceptions(const Direct *direct);
// Through the runtime's row scatter.
Status direct_write_exception(const Direct *direct, int exception);
