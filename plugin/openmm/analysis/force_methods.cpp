// FastNonbondedForce's methods that evaluate it in a Context.
#include "openmm/dispatch/dispatch.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/support/error.h"

#include <algorithm>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

ForceAnalysis analyze(const NonbondedForce &force, OpenMM::ContextImpl &context) {
    const auto &impls = context.getForceImpls();
    if (std::none_of(impls.begin(), impls.end(), [&](auto *impl) { return &impl->getOwner() == &force; }))
        throw Error(FASTNB_INVALID, "the force is not in this Context");
    const Dispatcher &dispatcher = findAnalyzer(context, force);
    prepareAnalysis(context);
    return dispatcher.analyze(ALL_GROUPS);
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
