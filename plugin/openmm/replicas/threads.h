// How many threads may serve the Contexts that share a device.
#pragma once

#include <openmm/Context.h>

#include <vector>

namespace fastnb {

// As many as are safe, and have a core and a Context each.
size_t threadsFor(const std::vector<OpenMM::Context *> &contexts);

} // namespace fastnb
