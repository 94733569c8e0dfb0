// Converts the forces of a System in place.
#pragma once

#include "openmm/support/record.h"

#include <openmm/System.h>

#include <vector>

namespace fastnb {

// One record for each nonbonded force: converted, absorbed or left.
std::vector<Record> accelerate(OpenMM::System &system);

} // namespace fastnb
