// Decides whether the rest of a Context's step runs on this engine.
#pragma once

#include "openmm/dispatch/adapter.h"

namespace fastnb {

// Before any kernel is made.
void chooseStepPath(const Adapter &adapter, OpenMM::ContextImpl &context);

} // namespace fastnb
