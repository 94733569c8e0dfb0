// Holds a place on the device for what a Context's first step allocates.
#pragma once

#include "openmm/step/step_device.h"

namespace fastnb {

// The place is free again once the result is gone, which must be before the Context is.
std::shared_ptr<void> reserveForFirstStep(const std::shared_ptr<StepDevice> &device);

} // namespace fastnb
