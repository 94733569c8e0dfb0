#include "openmm/dispatch/dispatch.h"

#include "openmm/compat/changed_range.h"
#include "openmm/compat/inner_contexts.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"
#include "openmm/force/additions.h"
#include "openmm/support/error.h"

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

unsigned groupMask(int group) {
    return group < 0 ? 0 : 1U << group;
}

unsigned couplingGroupsOf(const NonbondedForce &force) {
    unsigned groups = 0;
    for (const NamedCoupling &coupling : additionsOf(force).couplings)
        groups |= groupMask(coupling.group);
    return force.getIncludeDirectSpace() ? groups : 0;
}

} // namespace

unsigned forceGroupsOf(const OpenMM::Force &force) {
    const auto *const nonbonded = dynamic_cast<const NonbondedForce *>(&force);
    const unsigned own = groupMask(force.getForceGroup());
    return nonbonded == nullptr
               ? own
               : own | groupMask(nonbonded->getReciprocalSpaceForceGroup()) | couplingGroupsOf(*nonbonded);
}

Dispatcher::Dispatcher(std::shared_ptr<PairForces> pairForces)
    : CalcNonbondedForceKernel(Name(), pairForces->context.getPlatform()), context(pairForces->context),
      pairForces(std::move(pairForces)) {}

void Dispatcher::initialize(const OpenMM::System & /*system*/, const NonbondedForce &owner) {
    // That tells its variables apart by their force groups.
    if (couplingGroupsOf(owner) != 0 && isInsideCustomCVForce(context))
        throw Error(FASTNB_UNSUPPORTED,
                    "a coupling inside a CustomCVForce can't have a force group of its own: "
                    "set it to -1");
    force = &owner;
    const int group = owner.getForceGroup(), reciprocalGroup = owner.getReciprocalSpaceForceGroup();
    directGroups = owner.getIncludeDirectSpace() ? 1U << group : 0;
    reciprocalGroups = 1U << (reciprocalGroup < 0 ? group : reciprocalGroup);
    couplingGroups = couplingGroupsOf(owner);
    pairForces->nonbonded.push_back(this);
    pairForces->admit(owner);
}

void Dispatcher::useStock(std::unique_ptr<CalcNonbondedForceKernel> stock, Assignment why) {
    kernel = std::move(stock);
    assigned = std::move(why);
}

void Dispatcher::useOwn(std::unique_ptr<FastKernel> own, Assignment why) {
    if (isTimed)
        own->timeStages(true);
    fastKernel = own.get();
    kernel = std::move(own);
    assigned = std::move(why);
}

double Dispatcher::execute(ContextImpl &caller, bool forces, bool energy, bool direct, bool reciprocal) {
    if (fastKernel == nullptr)
        return kernel->execute(caller, forces, energy, direct, reciprocal);
    return fastKernel->evaluate(caller, forces, energy,
                                selectionIn(isMuted ? 0 : caller.getLastForceGroups()));
}

TermSelection Dispatcher::selectionIn(int groups) const {
    return {(groups & directGroups) != 0, (groups & reciprocalGroups) != 0, groups & couplingGroups};
}

void Dispatcher::copyParametersToContext(ContextImpl &caller, const NonbondedForce &owner, int firstParticle,
                                         int lastParticle, int firstException, int lastException) {
    checkForcesAreReady(caller);
    if (!tracksChanges(owner)) {
        firstParticle = firstException = 0;
        lastParticle = owner.getNumParticles() - 1;
        lastException = owner.getNumExceptions() - 1;
    }
    if (updater)
        updater(owner, firstParticle, lastParticle);
    else
        kernel->copyParametersToContext(caller, owner, firstParticle, lastParticle, firstException,
                                        lastException);
    if (pairForces->twin)
        pairForces->twin->update(owner, firstParticle, lastParticle);
}

void Dispatcher::getPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    checkForcesAreReady(context);
    kernel->getPMEParameters(alpha, nx, ny, nz);
}

void Dispatcher::getLJPMEParameters(double &alpha, int &nx, int &ny, int &nz) const {
    checkForcesAreReady(context);
    kernel->getLJPMEParameters(alpha, nx, ny, nz);
}

void Dispatcher::describe(Record &record) const {
    record.texts["engine"] = fastKernel != nullptr ? "fastnb" : "openmm";
    record.texts["reason"] = assigned.reason;
    if (fastKernel != nullptr)
        fastKernel->describe(record);
}

void Dispatcher::timeStages(bool on) const {
    isTimed = on;
    if (fastKernel != nullptr)
        fastKernel->timeStages(on);
}

ForceAnalysis Dispatcher::analyze(int groups) const {
    return fastKernel->analyze(context, selectionIn(groups));
}

std::vector<double> Dispatcher::energyDifferences(int groups, const StateTable &states) const {
    return fastKernel->energyDifferences(context, selectionIn(groups), states);
}

const Dispatcher *findDispatcher(const ContextImpl &context, const NonbondedForce &force) {
    if (const PairForces *const pairForces = PairForces::find(context))
        for (const Dispatcher *const dispatcher : pairForces->nonbonded)
            if (dispatcher->force == &force)
                return dispatcher;
    return nullptr;
}

} // namespace fastnb
