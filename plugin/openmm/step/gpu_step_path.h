// The rest of a step on CUDA and OpenCL.
#pragma once

#include "openmm/dispatch/step_path.h"

namespace fastnb {

extern const StepHooks gpuStepHooks;

} // namespace fastnb
