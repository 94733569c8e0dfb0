// The forces of an ATMForce without a wait for the host. Its two states run side by side and share the pairs
// that are the same in both, and a kernel weighs their forces by the slopes of its energy. OpenMM's kernel
// still displaces the atoms.
#pragma once

#include "openmm/step/barostat.h"
#include "openmm/step/displacements.h"
#include "openmm/step/evaluations.h"

namespace fastnb {

class Transfer {
public:
    // The step path of one inner Context.
    struct State {
        Trials &trials;
        Evaluations &evaluations;
    };

    Transfer(StepDevice &device, OpenMM::ATMForceImpl &impl, const std::array<State, STATES> &states);

    // False if it must be left to OpenMM.
    bool addForces(OpenMM::ATMForceImpl &impl);
    const char *describe() const;

private:
    using Forces = std::array<Nonbonded *, STATES>;

    bool isPossible() const;
    std::optional<Forces> forcesThatShare() const;
    void arrange();
    std::array<double, STATES> evaluateStates(const std::optional<Forces> &sharing) const;

    StepDevice &device;
    const std::array<State, STATES> states;
    const std::shared_ptr<const Displacements> displacements;
    std::optional<std::array<long long, 2 + STATES>> arranged; // the versions of those and of each atom order
    std::vector<std::string> parameters;
    std::string text; // empty if the weights can't be found on the device
    OnDevice<StateWeights, state_weights_destroy> weights;
};

} // namespace fastnb
