// The kernel of DrudeLangevinIntegrator.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

// Empty if it can serve every such integrator of the Context.
std::string drudeLangevinRefusal(OpenMM::ContextImpl &context);
// It keeps `integration` alive.
OpenMM::KernelImpl *createDrudeLangevinKernel(std::shared_ptr<Integration> integration);

} // namespace fastnb
