#include "openmm/dispatch/pair_forces.h"

#include "openmm/compat/kernel_habits.h"
#include "openmm/support/side_table.h"

#include <algorithm>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

struct Entry {
    PairForces *pairForces = nullptr;
};

// Never destroyed: a Context with static storage may outlive it otherwise.
SideTable<Entry> &byContext() {
    static auto *const instance = new SideTable<Entry>;
    return *instance;
}

} // namespace

PairForces::PairForces(const Adapter &adapter, ContextImpl &context) : adapter(adapter), context(context) {
    byContext().edit(&context).pairForces = this;
}

PairForces::~PairForces() {
    byContext().erase(&context);
}

PairForces *PairForces::find(const ContextImpl &context) {
    return byContext().read(&context).pairForces;
}

std::unique_ptr<FastKernel> PairForces::createFast(const OpenMM::NonbondedForce &force) const {
    return adapter.createFast(requestFor(context, force, stockListInUse));
}

void PairForces::fuse() const {
    for (CustomDispatcher *const custom : customs) {
        if (custom->general() == nullptr || custom->hasInteractionGroups)
            continue;
        bool hasHost = false, isFused = false;
        for (const Dispatcher *const host : nonbonded) {
            hasHost = hasHost || host->ownKernel() != nullptr;
            isFused =
                isFused || (host->ownKernel() != nullptr && custom->general()->fuseWith(*host->ownKernel()));
        }
        custom->setAdvice(
            hasHost && !isFused
                ? "one Custom force can share the NonbondedForce's pass over the pairs, if it has "
                  "the same exclusions and no longer a cutoff"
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
                       [](OpenMM::ForceImpl *impl) { return needsStockList(*impl); });
}

} // namespace fastnb
