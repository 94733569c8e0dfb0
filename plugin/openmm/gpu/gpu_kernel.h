// The engine as a kernel of OpenMM's CUDA or OpenCL platform.
#pragma once

#include "openmm/dispatch/adapter.h"
#include "openmm/gpu/gpu_platform.h"

namespace fastnb {

// With an entry for each of the Context's devices.
std::unique_ptr<FastKernel> createGpuKernel(const KernelRequest &request, std::vector<GpuPlatform> platforms);

} // namespace fastnb
