// OpenMM's kernel for the State, with what the rest of the step must know of a change, or can spare it.
#pragma once

#include "openmm/step/barostat.h"
#include "openmm/step/updater.h"

namespace fastnb {

OpenMM::KernelImpl *createStateKernel(std::shared_ptr<Trials> trials, std::shared_ptr<Updater> updater);

} // namespace fastnb
