#include "openmm/convert/check/force_subset.h"

#include "openmm/convert/pairs/exceptions.h"
#include "openmm/convert/symbolic/globals.h"
#include "openmm/force/additions.h"

namespace fastnb {
namespace {

// Renumbers both particles, if both are selected.
bool select(const Selection &selection, int &first, int &second) {
    if (selection.count(first) == 0 || selection.count(second) == 0)
        return false;
    first = selection.at(first);
    second = selection.at(second);
    return true;
}

std::set<int> select(const Selection &selection, const std::set<int> &particles) {
    std::set<int> selected;
    for (const auto &[particle, index] : selection)
        if (particles.count(particle) > 0)
            selected.insert(index);
    return selected;
}

void copyAdditions(const FastNonbondedForce &from, FastNonbondedForce &to) {
    Additions additions = additionsOf(from);
    additions.types.clear();
    additions.subsets.clear();
    additions.particleEndStates.clear();
    additions.exceptionEndStates.clear();
    additions.derivatives.clear();
    additions.absorbed.reset();
    for (NamedCoupling &coupling : additions.couplings)
        coupling.group = DIRECT_GROUP;
    Additions &target = editAdditions(to);
    additions.revision = target.revision;
    target = std::move(additions);
}

} // namespace

std::unique_ptr<OpenMM::Force> forceSubset(const FastNonbondedForce &force, const Selection &selection) {
    auto part = std::make_unique<FastNonbondedForce>();
    part->setNonbondedMethod(std::min(force.getNonbondedMethod(), OpenMM::NonbondedForce::CutoffPeriodic));
    part->setCutoffDistance(force.getCutoffDistance());
    part->setUseSwitchingFunction(force.getUseSwitchingFunction());
    part->setSwitchingDistance(force.getSwitchingDistance());
    part->setUseDispersionCorrection(force.getUseDispersionCorrection());
    part->setReactionFieldDielectric(force.getReactionFieldDielectric());
    part->setExceptionsUsePeriodicBoundaryConditions(force.getExceptionsUsePeriodicBoundaryConditions());
    copyAdditions(force, *part);
    declareGlobals(force, *part);
    for (const auto &[particle, index] : selection) {
        double charge = 0, sigma = 0, epsilon = 0;
        force.getParticleParameters(particle, charge, sigma, epsilon);
        part->addParticle(charge, sigma, epsilon);
        if (force.getNumTypes() > 0)
            part->setParticleType(index, force.getParticleType(particle));
        if (force.getNumCouplings() > 0)
            part->setParticleSubset(index, force.getParticleSubset(particle));
    }
    for (int i = 0; i < force.getNumExceptions(); i++) {
        ExceptionEntry entry(force, i);
        if (select(selection, entry.first, entry.second))
            part->addException(entry.first, entry.second, entry.chargeProduct, entry.sigma, entry.epsilon);
    }
    return part;
}

std::unique_ptr<OpenMM::Force> forceSubset(const OpenMM::CustomNonbondedForce &force,
                                           const Selection &selection) {
    auto part = std::make_unique<OpenMM::CustomNonbondedForce>(force.getEnergyFunction());
    part->setNonbondedMethod(force.getNonbondedMethod());
    part->setCutoffDistance(force.getCutoffDistance());
    part->setUseSwitchingFunction(force.getUseSwitchingFunction());
    part->setSwitchingDistance(force.getSwitchingDistance());
    part->setUseLongRangeCorrection(force.getUseLongRangeCorrection());
    declareGlobals(force, *part);
    for (int i = 0; i < force.getNumInteractionGroups(); i++) {
        std::set<int> first, second;
        force.getInteractionGroupParameters(i, first, second);
        part->addInteractionGroup(select(selection, first), select(selection, second));
    }
    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        part->addPerParticleParameter(force.getPerParticleParameterName(i));
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        part->addTabulatedFunction(force.getTabulatedFunctionName(i), force.getTabulatedFunction(i).Copy());
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        std::string name, text;
        force.getComputedValueParameters(i, name, text);
        part->addComputedValue(name, text);
    }
    std::vector<double> parameters;
    for (const auto &[particle, index] : selection) {
        force.getParticleParameters(particle, parameters);
        part->addParticle(parameters);
    }
    for (int i = 0; i < force.getNumExclusions(); i++) {
        int first = 0, second = 0;
        force.getExclusionParticles(i, first, second);
        if (select(selection, first, second))
            part->addExclusion(first, second);
    }
    return part;
}

std::unique_ptr<OpenMM::Force> forceSubset(const OpenMM::CustomBondForce &force, const Selection &selection) {
    auto part = std::make_unique<OpenMM::CustomBondForce>(force.getEnergyFunction());
    part->setUsesPeriodicBoundaryConditions(force.usesPeriodicBoundaryConditions());
    declareGlobals(force, *part);
    for (int i = 0; i < force.getNumPerBondParameters(); i++)
        part->addPerBondParameter(force.getPerBondParameterName(i));
    std::vector<double> parameters;
    for (int i = 0; i < force.getNumBonds(); i++) {
        int first = 0, second = 0;
        force.getBondParameters(i, first, second, parameters);
        if (select(selection, first, second))
            part->addBond(first, second, parameters);
    }
    return part;
}

} // namespace fastnb
