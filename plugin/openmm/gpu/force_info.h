// Tells OpenMM which molecules it may swap when it reorders atoms.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/common/ComputeContext.h>

namespace fastnb {

// Keeps apart what stock does when the Context is made. The runtime follows the swaps, so OpenMM need not
// hear of later changes, nor of subsets. The Context keeps the model.
void addForceInfo(OpenMM::ComputeContext &compute, std::shared_ptr<const Model> model);

// Particles of different classes are never swapped.
void keepClassesApart(OpenMM::ComputeContext &compute, std::vector<int> classes);

// Of OpenMM's kernels, only the Nose-Hoover integrator's takes particles by their place on the device without
// restricting the swaps or following them. It relies on the forces to tell its subsystems apart, which ours
// don't after an update.
void keepThermostatsApart(OpenMM::ComputeContext &compute, const OpenMM::Integrator &integrator);

} // namespace fastnb
