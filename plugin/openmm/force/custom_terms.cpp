#include "openmm/force/custom_terms.h"

#include "openmm/compat/force_name.h"
#include "openmm/force/additions.h"
#include "openmm/support/error.h"
#include "openmm/support/forces_of.h"

#include <openmm/CustomBondForce.h>
#include <openmm/CustomNonbondedForce.h>

#include <algorithm>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

template <class Custom> void checkHaveDerivative(const OpenMM::System &system, const std::string &name) {
    for (const Custom *const custom : forcesOf<Custom>(system)) {
        bool isMissing = false;
        for (int i = 0; i < custom->getNumGlobalParameters(); i++)
            isMissing = isMissing || custom->getGlobalParameterName(i) == name;
        for (int i = 0; i < custom->getNumEnergyParameterDerivatives(); i++)
            isMissing = isMissing && custom->getEnergyParameterDerivativeName(i) != name;
        if (isMissing)
            refuseForCustomTerms("the derivative by '" + name + "'",
                                 "Call addEnergyParameterDerivative on '" + nameOf(*custom) +
                                     "' too, and on each other Custom force that has this parameter");
    }
}

} // namespace

void refuseForCustomTerms(const std::string &what, const std::string &remedy) {
    throw Error(FASTNB_INVALID, what + " would miss some Lennard-Jones terms: " + CUSTOM_TERMS_STAY + ". " +
                                    remedy +
                                    ". If you mean the force's own terms alone, make it with "
                                    "FastNonbondedForce(force) and call no accelerate (see the changelog)");
}

const char *findLennardJonesSetting(const OpenMM::NonbondedForce &force) {
    const Additions &added = additionsOf(force);
    if (added.ljModifier != FastNonbondedForce::NoModifier)
        return "a Lennard-Jones modifier";
    if (added.ljCutoff != 0)
        return "a Lennard-Jones cutoff";
    if (added.mixingRule == FastNonbondedForce::Geometric)
        return "the Geometric mixing rule";
    if (added.mixingRule == FastNonbondedForce::PairTable || added.typeCount > 0)
        return "a pair table";
    const bool hasSubsets =
        std::any_of(added.subsets.begin(), added.subsets.end(), [](int subset) { return subset != 0; });
    if (hasSubsets || !added.couplings.empty())
        return "a coupling of subsets";
    return added.particleEndStates.empty() && added.exceptionEndStates.empty() ? nullptr : "an end state";
}

// openmmtools, OpenFE and perses all begin the parameter's name so.
bool hasFactoryForce(const OpenMM::System &system) {
    for (const CustomNonbondedForce *const custom : forcesOf<CustomNonbondedForce>(system))
        for (int i = 0; i < custom->getNumGlobalParameters(); i++)
            if (custom->getGlobalParameterName(i).rfind("lambda_sterics", 0) == 0)
                return true;
    return false;
}

void checkCustomTerms(const OpenMM::NonbondedForce &force, const OpenMM::System &system) {
    const Additions &added = additionsOf(force);
    if (added.refusesFactory && hasFactoryForce(system))
        throw Error(FASTNB_INVALID,
                    "the System was made alchemical after accelerate, but the sigma and epsilon of '" +
                        nameOf(force) + "' don't describe its Lennard-Jones terms: " + CUSTOM_TERMS_STAY +
                        ". Give the factory a System whose NonbondedForce holds those terms, or scale them "
                        "by lambda_sterics in the Custom force and call accelerate last");
    if (!added.hasTermsInCustomForce || forcesOf<CustomNonbondedForce>(system).empty())
        return;
    if (const char *const setting = findLennardJonesSetting(force))
        refuseForCustomTerms(std::string(setting) + " on '" + nameOf(force) + "'",
                             "Write it into the CustomNonbondedForce's expression instead");
    for (const std::string &name : added.derivatives) {
        checkHaveDerivative<CustomNonbondedForce>(system, name);
        checkHaveDerivative<OpenMM::CustomBondForce>(system, name);
    }
}

} // namespace fastnb
