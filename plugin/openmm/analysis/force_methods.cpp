// FastNonbondedForce's methods that evaluate it in a Context.
#include "openmm/dispatch/context_record.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/support/error.h"

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

ForceAnalysis analyze(const NonbondedForce &force, OpenMM::ContextImpl &context) {
    const auto record = recordOf(context);
    for (const RecordedForce &recorded : record->forces)
        if (recorded.address == &force) {
            const Dispatcher &dispatcher = findAnalyzer(context, recorded);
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
