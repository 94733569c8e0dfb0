// The kernel of CustomIntegrator.
#pragma once

#include "openmm/step/updater.h"

namespace fastnb {

// It passes all on to OpenMM's kernel, if the integrator turns out to need that. It keeps `updater` alive.
OpenMM::KernelImpl *createCustomKernel(const std::shared_ptr<Updater> &updater);

} // namespace fastnb
