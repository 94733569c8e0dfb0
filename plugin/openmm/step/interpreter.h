// The kernel of CustomIntegrator.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

// It passes all on to OpenMM's kernel, if the integrator turns out to need that. It keeps `integration`
// alive.
OpenMM::KernelImpl *createCustomKernel(const std::shared_ptr<Integration> &integration);

} // namespace fastnb
