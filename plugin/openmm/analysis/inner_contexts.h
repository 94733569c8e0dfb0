// The Contexts in which a CustomCVForce or an ATMForce evaluates the forces that it holds.
#pragma once

#include "openmm/dispatch/context_record.h"

namespace fastnb {

// None for another force, and for an ATMForce on a platform without the plugin.
std::vector<OpenMM::ContextImpl *> innerContextsOf(const RecordedForce &force);

} // namespace fastnb
