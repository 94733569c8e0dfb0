// OpenMM's kernel for a Context's state, which tells the step's parts of the changes that concern them.
#pragma once

#include "openmm/step/barostat.h"
#include "openmm/step/integration.h"

namespace fastnb {

// It keeps both alive.
OpenMM::KernelImpl *createStateKernel(std::shared_ptr<Trials> trials,
                                      std::shared_ptr<Integration> integration, ReplicaIdentity replica);

} // namespace fastnb
