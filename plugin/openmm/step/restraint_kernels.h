// The kernels that OpenMM gets for restraints and biases.
#pragma once

#include "openmm/step/restraints.h"

namespace fastnb {

std::vector<std::string> restraintKernelNames();

// Null for any other name. The kernel keeps `restraints` alive.
OpenMM::KernelImpl *createRestraintKernel(const std::string &name, std::shared_ptr<Restraints> restraints);

} // namespace fastnb
