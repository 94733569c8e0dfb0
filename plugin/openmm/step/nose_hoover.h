// The kernel of NoseHooverIntegrator and DrudeNoseHooverIntegrator.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

// Empty if it can serve every such integrator of the Context.
std::string noseHooverRefusal(OpenMM::ContextImpl &context);
// It keeps `integration` alive.
OpenMM::KernelImpl *createNoseHooverKernel(std::shared_ptr<Integration> integration);

} // namespace fastnb
