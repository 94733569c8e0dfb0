// The device's part of a Monte Carlo barostat. The choice of a trial and its acceptance stay OpenMM's.
#pragma once

#include "openmm/step/step_device.h"

namespace fastnb {

// OpenMM wraps molecules into the box when it reorders them, and undoes that through the host before the box
// changes. It looks at every atom to find out, which a trial can do without.
struct Unwrapping {
    StepDevice &device;
    std::optional<long long> reorders; // when nothing was last known to be wrapped

    bool isDone() const { return reorders == device.reorders(); }
};

// Each keeps `unwrapping` and its device alive.
OpenMM::KernelImpl *createBarostatKernel(std::shared_ptr<Unwrapping> unwrapping);
OpenMM::KernelImpl *createStateKernel(std::shared_ptr<Unwrapping> unwrapping);

} // namespace fastnb
