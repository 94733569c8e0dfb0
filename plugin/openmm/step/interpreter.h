// The kernel of CustomIntegrator.
#pragma once

#include "openmm/step/mover.h"

namespace fastnb {

// It passes all on to OpenMM's kernel, if the integrator turns out to need that. It keeps `mover` alive.
OpenMM::KernelImpl *createCustomKernel(const std::shared_ptr<Mover> &mover);

} // namespace fastnb
