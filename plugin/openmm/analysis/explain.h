// Who computes each force of a Context and its steps, why, and what the user could change to gain more.
#pragma once

#include "openmm/support/record.h"

#include <openmm/Context.h>

#include <vector>

namespace fastnb {

// A record for each force, and a last one for the integrator.
std::vector<Record> explain(OpenMM::Context &context);

} // namespace fastnb
