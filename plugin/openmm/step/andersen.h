// The kernel of AndersenThermostat.
#pragma once

#include "openmm/step/integration.h"

namespace fastnb {

// It keeps `integration` alive.
OpenMM::KernelImpl *createAndersenKernel(std::shared_ptr<Integration> integration);

} // namespace fastnb
