#include "openmm/dispatch/pair_forces.h"

#include "openmm/compat/kernel_habits.h"
#include "openmm/dispatch/context_engine.h"

#include <algorithm>

using OpenMM::ContextImpl;

namespace fastnb {
PairForces *PairForces::find(const ContextImpl &context) {
    const ContextEngine *const engine = ContextEngine::find(context);
    return engine != nullptr ? engine->pairForces.get() : nullptr;
}

int PairForces::ownCount() const {
    const auto isOwn = [](const Dispatcher *force) {
        return force->ownKernel() != nullptr && !force->ownKernelUsesStockList();
    };
    const auto isCustomOwn = [](const CustomDispatcher *force) {
        return force->assignment().route != Route::Stock;
    };
    return int(std::count_if(nonbonded.begin(), nonbonded.end(), isOwn) +
               std::count_if(customs.begin(), customs.end(), isCustomOwn));
}

std::unique_ptr<FastKernel> PairForces::createFast(const OpenMM::NonbondedForce &force) const {
    if (isOnStepPath(context, &force))
        return std::unique_ptr<FastKernel>(
            static_cast<FastKernel *>(stepPathOf(context)->createKernel(Dispatcher::Name())));
    return adapter.createFast(requestFor(context, force, stockListInUse));
}

void PairForces::fuse() const {
    for (CustomDispatcher *const custom : customs) {
        if (custom->general() == nullptr || custom->hasInteractionGroups)
            continue;
        bool hasNonbonded = false, isFused = false;
        for (const Dispatcher *const each : nonbonded) {
            const bool hasPass = each->ownKernel() != nullptr && !isOnStepPath(context, each->force);
            hasNonbonded = hasNonbonded || hasPass;
            isFused = isFused || (hasPass && custom->general()->fuseWith(*each->ownKernel()));
        }
        custom->setAdvice(
            hasNonbonded && !isFused && customs.size() > 1
                ? "Custom pair forces with the same cutoff and exclusions are faster as one force, whose "
                  "expression is their sum"
                : "");
    }
}

const CustomDispatcher *findCustomDispatcher(const ContextImpl &context, const OpenMM::Force *force) {
    if (const PairForces *const pairForces = PairForces::find(context))
        for (const CustomDispatcher *const custom : pairForces->customs)
            if (custom->force == force)
                return custom;
    return nullptr;
}

bool buildsStockList(ContextImpl &context) {
    if (const PairForces *const pairForces = PairForces::find(context))
        return pairForces->stockListInUse;
    const auto &impls = context.getForceImpls();
    return needsStockList(context.getIntegrator()) ||
           std::any_of(impls.begin(), impls.end(),
                       [&](OpenMM::ForceImpl *impl) { return needsStockList(context, *impl); });
}

} // namespace fastnb
