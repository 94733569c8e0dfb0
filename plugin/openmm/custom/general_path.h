// The general path on OpenMM's CUDA or OpenCL platform.
#pragma once

#include "openmm/dispatch/general_kernel.h"

namespace fastnb {

extern const GeneralPath gpuGeneralPath;

} // namespace fastnb
