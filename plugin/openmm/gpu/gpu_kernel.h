// A NonbondedForce on the runtime, as a kernel of OpenMM's CUDA or OpenCL platform.
#pragma once

#include "openmm/dispatch/adapter.h"
#include "openmm/gpu/gpu_platform.h"

namespace fastnb {

// One that is made after the Context's initialization takes the place of an earlier one for the same force.
std::unique_ptr<FastKernel> createGpuKernel(const KernelRequest &request);

// Its force on the device of that number; null unless the kernel was made here.
Nonbonded *nonbondedOf(FastKernel &kernel, size_t device);

// In the fourth component of its positions, where a stock Context that loads a checkpoint looks for them.
void storeChargesInOpenMM(OpenMM::ComputeContext &compute, const Model &model);

// All of the report but its pair list.
void describeWork(const EngineReport &report, bool showsStages, Record &record);

} // namespace fastnb
