// A hash of all that a script can change in a Custom force and that bears on its energy.
#pragma once

#include <openmm/Force.h>

#include <cstddef>

namespace fastnb {

// For a CustomNonbondedForce or a CustomBondForce.
size_t fingerprintOf(const OpenMM::Force &force);

} // namespace fastnb
