#include "openmm/force/absorbed_terms.h"

#include <openmm/CustomNonbondedForce.h>

#include <algorithm>

namespace fastnb {

SharedSettings sharedSettingsOf(const FastNonbondedForce &force) {
    return {force.getNonbondedMethod(),
            force.getLJModifier(),
            force.getCutoffDistance(),
            force.getSwitchingDistance(),
            force.getReactionFieldDielectric(),
            force.getUseSwitchingFunction(),
            force.getUseDispersionCorrection(),
            force.usesPeriodicBoundaryConditions() && force.getExceptionsUsePeriodicBoundaryConditions()};
}

void AbsorbedTerms::takeValuesOf(const FastNonbondedForce &force) {
    settings = sharedSettingsOf(force);
    particles.assign(particleRowsOf(force), particleRowsOf(force) + force.getNumParticles());
    exceptions.assign(exceptionRowsOf(force), exceptionRowsOf(force) + force.getNumExceptions());
}

bool AbsorbedTerms::hasExceptions() const {
    return std::any_of(exceptionOrigins.begin(), exceptionOrigins.end(),
                       [](Origin origin) { return origin != Origin::Own; });
}

// openmmtools, OpenFE and perses all begin the parameter's name so.
bool isStericsForce(const OpenMM::Force &force) {
    const auto *const custom = dynamic_cast<const OpenMM::CustomNonbondedForce *>(&force);
    for (int i = 0; custom != nullptr && i < custom->getNumGlobalParameters(); i++)
        if (custom->getGlobalParameterName(i).rfind("lambda_sterics", 0) == 0)
            return true;
    return false;
}

} // namespace fastnb
