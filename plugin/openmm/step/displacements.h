// What OpenMM's kernel for an ATMForce knows of its particles' displacements.
#pragma once

extern "C" {
#include "step/state_weights.h"
}

#include <openmm/internal/ATMForceImpl.h>

#include <memory>
#include <vector>

namespace fastnb {

struct Displacements {
    std::vector<int> particles; // whose positions may differ between the states
    std::vector<Lever> levers;  // of each particle, in each state
    bool areModerate = true;    // so that neither state can blow up alone
    bool isKnown = true;        // false while a lever names no particle
    long long version = 0;
};

// The result follows each updateParametersInContext.
std::shared_ptr<const Displacements> watchDisplacements(OpenMM::ContextImpl &context,
                                                        OpenMM::ATMForceImpl &impl);

} // namespace fastnb
