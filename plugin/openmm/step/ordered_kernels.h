// Some of OpenMM's kernels read or change the device between steps, as when a Force's parameters are updated.
// Each gets a wrapper that first launches the queued steps.
#pragma once

#include "openmm/step/step_device.h"

namespace fastnb {

// Of all such kernels that a Context with queued steps can have.
std::vector<std::string> orderedKernelNames();

// Takes over `kernel`, or else makes OpenMM's, and keeps `device` alive. For other names it gives `kernel`.
OpenMM::KernelImpl *orderKernel(const std::string &name, OpenMM::KernelImpl *kernel,
                                std::shared_ptr<StepDevice> device);

} // namespace fastnb
