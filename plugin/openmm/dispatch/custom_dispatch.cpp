#include "openmm/dispatch/custom_dispatch.h"

#include "openmm/compat/changed_range.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"

using OpenMM::ContextImpl;
using OpenMM::CustomNonbondedForce;

namespace fastnb {

CustomDispatcher::CustomDispatcher(std::shared_ptr<PairForces> pairForces)
    : CalcCustomNonbondedForceKernel(Name(), pairForces->context.getPlatform()),
      pairForces(std::move(pairForces)) {}

void CustomDispatcher::initialize(const OpenMM::System & /*system*/, const CustomNonbondedForce &owner) {
    force = &owner;
    group = owner.getForceGroup();
    hasInteractionGroups = owner.getNumInteractionGroups() > 0;
    pairForces->customs.push_back(this);
    pairForces->admit(owner);
}

double CustomDispatcher::execute(ContextImpl &caller, bool forces, bool energy) {
    if (stockKernel)
        return stockKernel->execute(caller, forces, energy);
    return generalKernel && !isMuted ? generalKernel->evaluate(forces, energy) : 0;
}

void CustomDispatcher::copyParametersToContext(ContextImpl &caller, const CustomNonbondedForce &owner,
                                               int firstParticle, int lastParticle) {
    checkForcesAreReady(caller);
    if (!tracksChanges(owner)) {
        firstParticle = 0;
        lastParticle = owner.getNumParticles() - 1;
    }
    if (stockKernel) {
        stockKernel->copyParametersToContext(caller, owner, firstParticle, lastParticle);
    } else if (generalKernel) {
        generalKernel->update(owner, firstParticle, lastParticle);
    } else {
        const Updater update = absorbedUpdater; // the update may move the force, and reset that one
        update(owner, firstParticle, lastParticle);
    }
    if (pairForces->twin)
        pairForces->twin->update(owner, firstParticle, lastParticle);
    if (StepPath *const path = stepPathOf(caller))
        path->holder().noteUpdate(owner);
}

void CustomDispatcher::useStock(std::unique_ptr<CalcCustomNonbondedForceKernel> kernel, Assignment why) {
    stockKernel = std::move(kernel);
    assigned = std::move(why);
}

void CustomDispatcher::useAbsorbed(Updater updater, Assignment why) {
    absorbedUpdater = std::move(updater);
    assigned = std::move(why);
}

void CustomDispatcher::useGeneral(std::unique_ptr<GeneralKernel> kernel, Assignment why) {
    generalKernel = std::move(kernel);
    absorbedUpdater = nullptr;
    assigned = std::move(why);
}

} // namespace fastnb
