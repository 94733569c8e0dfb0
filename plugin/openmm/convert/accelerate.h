// Converts the class of each NonbondedForce of a System, in place.
#pragma once

#include "openmm/support/record.h"

#include <openmm/System.h>

#include <vector>

namespace fastnb {

// One record for each pair force: converted or left.
std::vector<Record> accelerate(OpenMM::System &system);

} // namespace fastnb
