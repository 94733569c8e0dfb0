#include "openmm/dispatch/derivative_names.h"

#include "openmm/force/additions.h"

#include <openmm/ATMForce.h>
#include <openmm/CustomAngleForce.h>
#include <openmm/CustomBondForce.h>
#include <openmm/CustomCVForce.h>
#include <openmm/CustomCompoundBondForce.h>
#include <openmm/CustomNonbondedForce.h>
#include <openmm/CustomTorsionForce.h>
#include <openmm/System.h>

using namespace OpenMM;

namespace fastnb {
namespace {

using Names = std::vector<std::string>;

template <class Class> void collectIfA(const Force &force, Names &names) {
    const auto *const custom = dynamic_cast<const Class *>(&force);
    for (int i = 0; custom != nullptr && i < custom->getNumEnergyParameterDerivatives(); i++)
        names.push_back(custom->getEnergyParameterDerivativeName(i));
}

template <class... Classes> void collectIfAnyOf(const Force &force, Names &names) {
    (collectIfA<Classes>(force, names), ...);
}

void collect(const Force &force, Names &names) {
    collectIfAnyOf<ATMForce, CustomAngleForce, CustomBondForce, CustomCentroidBondForce,
                   CustomCompoundBondForce, CustomCVForce, CustomGBForce, CustomNonbondedForce,
                   CustomTorsionForce>(force, names);
    if (const auto *const nonbonded = dynamic_cast<const NonbondedForce *>(&force)) {
        const Names &own = additionsOf(*nonbonded).derivatives;
        names.insert(names.end(), own.begin(), own.end());
    }
    const auto *const variables = dynamic_cast<const CustomCVForce *>(&force);
    for (int i = 0; variables != nullptr && i < variables->getNumCollectiveVariables(); i++)
        collect(variables->getCollectiveVariable(i), names);
}

} // namespace

void declareDerivatives(const Adapter &adapter, ContextImpl &context) {
    const System &system = context.getSystem();
    Names names;
    bool isNeeded = false;
    for (int i = 0; adapter.hooks.addDerivativeColumn != nullptr && i < system.getNumForces(); i++) {
        collect(system.getForce(i), names);
        isNeeded = isNeeded || fixesDerivativeStride(system.getForce(i));
    }
    if (isNeeded)
        for (const std::string &name : names)
            adapter.hooks.addDerivativeColumn(context, name);
}

} // namespace fastnb
