// Gives all of a Context's parameter derivatives their columns at once, so that the order of forces can't
// matter.
#pragma once

#include "openmm/dispatch/adapter.h"

namespace fastnb {

// Before any force is initialized.
void declareDerivatives(const Adapter &adapter, OpenMM::ContextImpl &context);

} // namespace fastnb
