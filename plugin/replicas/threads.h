// Threads that each serve some of the Contexts that share a device.
#pragma once

#include <openmm/Context.h>

#include <functional>
#include <vector>

namespace fastnb {

// As many as are safe, and have a core and a Context each.
size_t threadsFor(const std::vector<OpenMM::Context *> &contexts);

// Calls `work` with each number below `count`, the first on this thread. Once all have ended, it throws what
// the lowest number that failed threw.
void runOnThreads(size_t count, const std::function<void(size_t)> &work);

} // namespace fastnb
