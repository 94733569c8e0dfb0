// The kernels of LangevinMiddleIntegrator, VerletIntegrator and CMMotionRemover. Each keeps `mover` alive.
#pragma once

#include "openmm/step/mover.h"

namespace fastnb {

OpenMM::KernelImpl *createLangevinMiddleKernel(const std::shared_ptr<Mover> &mover);
OpenMM::KernelImpl *createVerletKernel(const std::shared_ptr<Mover> &mover);
// `moveFollows` tells whether the integrator that is at work is ours.
OpenMM::KernelImpl *createDriftKernel(std::shared_ptr<Mover> mover, std::function<bool()> moveFollows);

} // namespace fastnb
