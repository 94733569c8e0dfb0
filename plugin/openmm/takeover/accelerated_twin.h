// Keeps copies of a Context's stock pair forces, and accelerates them when the pressure is asked for.
#pragma once

#include "openmm/dispatch/twin.h"

#include <memory>

namespace fastnb {

// The forces are checked, and are the leader's.
std::unique_ptr<Twin> createTwin(OpenMM::ContextImpl &leader,
                                 const std::vector<const OpenMM::Force *> &forces);

} // namespace fastnb
