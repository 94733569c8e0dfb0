// Advances Contexts that share a device, so that as much of their work as possible overlaps.
#pragma once

#include <openmm/Context.h>

#include <vector>

namespace fastnb {

// Advances each Context whose entry in `stopped` is 0. One that fails gets a 1 there. The others complete
// their steps before this throws.
void stepTogether(const std::vector<OpenMM::Context *> &contexts, int steps, int *stopped);

} // namespace fastnb
