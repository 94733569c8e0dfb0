// How many threads may serve the Contexts that share a device.
#pragma once

#include <openmm/Context.h>

#include <vector>

namespace fastnb {

constexpr int MOST_CONTEXTS = 4096;

// From 256 to MOST_CONTEXTS. OpenMM starts a pool of threads for each, and aborts if it can't.
int mostContexts();

// As many as are safe, and have a core and a Context each.
size_t threadsFor(const std::vector<OpenMM::Context *> &contexts);

} // namespace fastnb
