// See engine/step/convoy.h.
#pragma once

#include "openmm/step/step_device.h"

namespace fastnb {

std::unique_ptr<Convoy> createConvoy(const StepDevice &device, std::vector<StepQueue *> queues);

} // namespace fastnb
