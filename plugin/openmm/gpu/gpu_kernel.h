// A NonbondedForce on the runtime, as a kernel of OpenMM's CUDA or OpenCL platform.
#pragma once

#include "openmm/dispatch/adapter.h"
#include "openmm/gpu/gpu_platform.h"

namespace fastnb {

// One that is made after the Context's initialization takes the place of an earlier one for the same force.
std::unique_ptr<FastKernel> createGpuKernel(const KernelRequest &request);

// The force of a kernel that was made here, on the device of that number.
Nonbonded *nonbondedOf(FastKernel &kernel, size_t device);

} // namespace fastnb
