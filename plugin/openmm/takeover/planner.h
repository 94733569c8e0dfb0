// Gives a Context's dispatchers their kernels.
#pragma once

#include "openmm/dispatch/pair_forces.h"

namespace fastnb {

// The Context's own, which the first call makes.
std::shared_ptr<PairForces> plannerFor(const Adapter &adapter, OpenMM::ContextImpl &context);

} // namespace fastnb
