#include "openmm/convert/fingerprint.h"

#include <openmm/CustomBondForce.h>
#include <openmm/CustomNonbondedForce.h>

#include <functional>

namespace fastnb {
namespace {

struct Hash {
    size_t value = 0;

    template <class... Items> void add(const Items &...items) {
        constexpr size_t ODD_MULTIPLIER = 0x9e3779b97f4a7c15;
        ((value = (value ^ (value >> 32) ^ std::hash<Items>()(items)) * ODD_MULTIPLIER + 1), ...);
    }

    template <class List> void addAll(const List &list) {
        add(list.size());
        for (const auto &item : list)
            add(item);
    }
};

template <class Custom> Hash hashOfExpression(const Custom &force) {
    Hash hash;
    hash.add(force.getEnergyFunction(), force.getForceGroup(), force.usesPeriodicBoundaryConditions());
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        hash.add(force.getGlobalParameterName(i), force.getGlobalParameterDefaultValue(i));
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++)
        hash.add(force.getEnergyParameterDerivativeName(i));
    return hash;
}

size_t hashOf(const OpenMM::CustomBondForce &force) {
    Hash hash = hashOfExpression(force);
    for (int i = 0; i < force.getNumPerBondParameters(); i++)
        hash.add(force.getPerBondParameterName(i));
    std::vector<double> parameters;
    for (int i = 0, first = 0, second = 0; i < force.getNumBonds(); i++) {
        force.getBondParameters(i, first, second, parameters);
        hash.add(first, second);
        hash.addAll(parameters);
    }
    return hash.value;
}

size_t hashOf(const OpenMM::CustomNonbondedForce &force) {
    Hash hash = hashOfExpression(force);
    hash.add(force.getNonbondedMethod(), force.getCutoffDistance(), force.getUseSwitchingFunction(),
             force.getSwitchingDistance(), force.getUseLongRangeCorrection());
    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        hash.add(force.getPerParticleParameterName(i));
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        hash.add(force.getTabulatedFunctionName(i), force.getTabulatedFunction(i).getUpdateCount());
    std::string name, expression;
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        force.getComputedValueParameters(i, name, expression);
        hash.add(name, expression);
    }
    std::vector<double> parameters;
    for (int i = 0; i < force.getNumParticles(); i++) {
        force.getParticleParameters(i, parameters);
        hash.addAll(parameters);
    }
    for (int i = 0, first = 0, second = 0; i < force.getNumExclusions(); i++) {
        force.getExclusionParticles(i, first, second);
        hash.add(first, second);
    }
    std::set<int> some, others;
    for (int i = 0; i < force.getNumInteractionGroups(); i++) {
        force.getInteractionGroupParameters(i, some, others);
        hash.addAll(some);
        hash.addAll(others);
    }
    return hash.value;
}

} // namespace

size_t fingerprintOf(const OpenMM::Force &force) {
    const auto *const bonds = dynamic_cast<const OpenMM::CustomBondForce *>(&force);
    return bonds != nullptr ? hashOf(*bonds)
                            : hashOf(dynamic_cast<const OpenMM::CustomNonbondedForce &>(force));
}

} // namespace fastnb
