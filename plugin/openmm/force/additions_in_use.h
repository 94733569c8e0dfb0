// Whether stock's kernels can compute a force.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <cmath>

namespace fastnb {

// Each gives the name of a setting in use that they lack, or null.

inline const char *findPotentialAddition(const OpenMM::NonbondedForce &force) {
    using Fast = FastNonbondedForce;
    const auto method = force.getNonbondedMethod();
    if ((method == Fast::CutoffNonPeriodic || method == Fast::CutoffPeriodic) &&
        std::isinf(force.getReactionFieldDielectric()))
        return "an infinite reaction field dielectric";
    const auto *const fast = dynamic_cast<const Fast *>(&force);
    if (fast == nullptr)
        return nullptr;
    if (fast->getMeshMethod() == Fast::Prolate && method >= Fast::PME)
        return "the Prolate mesh method";
    if (fast->getMixingRule() == Fast::Geometric)
        return "the Geometric mixing rule";
    if (fast->getMixingRule() == Fast::PairTable || fast->getNumTypes() > 0)
        return "a pair table";
    if (fast->getLJModifier() != Fast::NoModifier)
        return "a Lennard-Jones modifier";
    if (fast->getLJCutoffDistance() != 0)
        return "a Lennard-Jones cutoff";
    if (fast->getRelativeDielectric() != 1)
        return "a relative dielectric";
    return fast->getUseFullReactionField() ? "the full reaction field" : nullptr;
}

inline const char *findAlchemy(const OpenMM::NonbondedForce &force) {
    const auto *const fast = dynamic_cast<const FastNonbondedForce *>(&force);
    if (fast == nullptr)
        return nullptr;
    if (fast->getNumCouplings() > 0)
        return "a coupling of subsets";
    return fast->getNumEnergyParameterDerivatives() > 0 ? "a derivative of the energy" : nullptr;
}

inline const char *findAddition(const OpenMM::NonbondedForce &force) {
    const char *const setting = findPotentialAddition(force);
    return setting != nullptr ? setting : findAlchemy(force);
}

} // namespace fastnb
