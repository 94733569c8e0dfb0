// The kernel that OpenMM gets for LocalEnergyMinimizer. It has asked for one since version 8.5.
#pragma once

#include "openmm/step/evaluations.h"

namespace fastnb {

std::vector<std::string> minimizeKernelNames();

// Null for another name. The kernel keeps both alive.
OpenMM::KernelImpl *createMinimizeKernel(const std::string &name, const std::shared_ptr<StepDevice> &device,
                                         const std::shared_ptr<Evaluations> &evaluations);

} // namespace fastnb
