// A System's own list of forces. System::removeForce deletes the force, and nothing else shortens the list.
#pragma once

#include <openmm/System.h>

#include <vector>

namespace fastnb {

// The System owns those that are in it.
std::vector<OpenMM::Force *> &forceListOf(OpenMM::System &system);

} // namespace fastnb
