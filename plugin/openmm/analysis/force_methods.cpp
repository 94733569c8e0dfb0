// FastNonbondedForce's methods that evaluate it in a Context.
#include "openmm/dispatch/context_record.h"
#include "openmm/force/additions.h"
#include "openmm/force/custom_terms.h"
#include "openmm/support/error.h"

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// A Context may have absorbed a Custom force before accelerate was called.
void checkHasAllItsTerms(const NonbondedForce &force, const ContextRecord &record) {
    for (const RecordedForce &other : record.forces)
        if (other.custom != nullptr && (additionsOf(force).hasTermsInCustomForce ||
                                        (other.custom->assignment().route == Route::Absorbed &&
                                         other.custom->group == force.getForceGroup())))
            refuseForCustomTerms("the force's virial and energy terms",
                                 "Use pressure_tensor, or give '" + other.name +
                                     "' a force group of its own to get its energy");
}

ForceAnalysis analyze(const NonbondedForce &force, OpenMM::ContextImpl &context) {
    const auto record = recordOf(context);
    for (const RecordedForce &recorded : record->forces)
        if (recorded.address == &force) {
            const Dispatcher &dispatcher = findAnalyzer(context, recorded);
            checkHasAllItsTerms(force, *record);
            prepareAnalysis(context, *record);
            return dispatcher.analyze(ALL_GROUPS);
        }
    throw Error(FASTNB_INVALID, "the force is not in this Context");
}

} // namespace

FastNonbondedForce::EnergyTerms FastNonbondedForce::getEnergyTerms(OpenMM::Context &context) const {
    const ForceAnalysis analysis = analyze(*this, implOf(context));
    return {analysis.coulomb, analysis.lennardJones};
}

std::array<OpenMM::Vec3, 3> FastNonbondedForce::getVirial(OpenMM::Context &context) const {
    return analyze(*this, implOf(context)).virial;
}

} // namespace fastnb
