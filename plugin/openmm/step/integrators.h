// The kernels of LangevinMiddleIntegrator, VerletIntegrator and CMMotionRemover. Each keeps `updater` alive.
#pragma once

#include "openmm/step/updater.h"

namespace fastnb {

OpenMM::KernelImpl *createLangevinMiddleKernel(const std::shared_ptr<Updater> &updater);
OpenMM::KernelImpl *createVerletKernel(const std::shared_ptr<Updater> &updater);
// `updateFollows` tells whether the integrator that is at work is ours.
OpenMM::KernelImpl *createCMMotionKernel(std::shared_ptr<Updater> updater,
                                         std::function<bool()> updateFollows);

} // namespace fastnb
