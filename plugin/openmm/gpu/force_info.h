// Tells OpenMM which molecules it may swap when it reorders atoms.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/common/ComputeContext.h>

namespace fastnb {

// The runtime follows the swaps, so OpenMM need not hear of later changes, nor of offsets and subsets. The
// Context keeps the model.
void addForceInfo(OpenMM::ComputeContext &compute, std::shared_ptr<const Model> model);

} // namespace fastnb
