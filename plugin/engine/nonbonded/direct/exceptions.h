// The exceptions as listed pairs. Where a mesh or a full reaction field has a term for an excluded pair, that
// includes the pure exclusions.
#pragma once

#include "bonded/listed_pairs.h"
#include "nonbonded/direct/potential.h"

// The listed pairs are between fixed atoms. Each is known by its entry among the model's exclusions, and has
// the parameters of its occupant: the exception whose particles OpenMM has put there.
typedef struct Exceptions {
    ListedPairs listed;
    const Potential *potential;
    DeviceBuffer occupants; // by entry
    DeviceBuffer rows;      // by exception
} Exceptions;

// `exceptions` starts zeroed, and is released whether or not this succeeds. They are yet to be placed and
// written. For those that stay zeroed, the other functions do nothing.
Status exceptions_initialize(Exceptions *exceptions, const Potential *potential, const Particles *particles);
void exceptions_release(Exceptions *exceptions);

// Follows the runtime's order of atoms, and waits for the device.
Status exceptions_place(const Exceptions *exceptions);
// Through the runtime's row scatter.
Status exceptions_write(const Exceptions *exceptions, int exception);
