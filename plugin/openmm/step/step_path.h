// The rest of a step on CUDA and OpenCL.
#pragma once

#include "openmm/dispatch/step_dispatch.h"

namespace fastnb {

// Null for a Context on several devices.
std::shared_ptr<StepPath> createGpuStepPath(const StepRequest &request);

} // namespace fastnb
