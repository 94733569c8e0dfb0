// The forces of an ATMForce without a wait for the host. Its two states run side by side, and a kernel weighs
// their forces by the slopes of its energy. OpenMM's kernel still displaces the atoms and adds the forces up.
#pragma once

#include "openmm/step/barostat.h"
#include "openmm/step/evaluations.h"

extern "C" {
#include "step/state_weights.h"
}

#include <openmm/internal/ATMForceImpl.h>

namespace fastnb {

class Transfer {
public:
    // The step path of one inner Context.
    struct State {
        Trials &trials;
        Evaluations &evaluations;
    };

    Transfer(StepDevice &device, const OpenMM::ATMForce &force, const std::array<State, 2> &states);

    // False if it must be left to OpenMM.
    bool addForces(OpenMM::ATMForceImpl &impl);
    bool isPossible() const;

private:
    StepDevice &device;
    const std::array<State, 2> states;
    std::vector<std::string> parameters;
    std::string text; // empty if the weights can't be found on the device
    OnDevice<StateWeights, state_weights_destroy> weights;
};

} // namespace fastnb
