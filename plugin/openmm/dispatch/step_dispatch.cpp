#include "openmm/dispatch/step_dispatch.h"

#include "openmm/compat/last_impl.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"

#include <algorithm>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

struct Holder : LastImpl {
    void initialize(ContextImpl & /*context*/) override {
        if (path)
            path->forcesAreInitialized();
    }

    void updateContextState(ContextImpl & /*context*/, bool & /*forcesInvalid*/) override {
        if (path)
            path->stateWasUpdated();
    }

    std::shared_ptr<StepPath> path;
    std::string reason; // for having none
};

bool areOwn(const PairForces &forces) {
    const auto isOwn = [](const Dispatcher *force) {
        return force->ownKernel() != nullptr && !force->ownKernelUsesStockList();
    };
    const auto isCustomOwn = [](const CustomDispatcher *force) {
        return force->assignment().route != Route::Stock;
    };
    return std::all_of(forces.nonbonded.begin(), forces.nonbonded.end(), isOwn) &&
           std::all_of(forces.customs.begin(), forces.customs.end(), isCustomOwn);
}

} // namespace

std::vector<std::string> stepKernelNames() {
    return {OpenMM::UpdateStateDataKernel::Name(),        OpenMM::CalcHarmonicBondForceKernel::Name(),
            OpenMM::CalcHarmonicAngleForceKernel::Name(), OpenMM::CalcPeriodicTorsionForceKernel::Name(),
            OpenMM::IntegrateVerletStepKernel::Name(),    OpenMM::IntegrateLangevinMiddleStepKernel::Name(),
            OpenMM::IntegrateCustomStepKernel::Name(),    OpenMM::RemoveCMMotionKernel::Name(),
            OpenMM::ApplyMonteCarloBarostatKernel::Name()};
}

void attachStepPath(const Adapter &adapter, ContextImpl &context, bool usesStockNoise, int replicaCount) {
    const auto pairsAreOwn = [&context] {
        const PairForces *const forces = PairForces::find(context);
        return forces != nullptr && areOwn(*forces);
    };
    auto holder = std::make_unique<Holder>();
    holder->path = adapter.createStepPath({context, usesStockNoise, replicaCount, pairsAreOwn});
    holder->reason = "the Context runs on several devices";
    LastImpl::append(context, std::move(holder));
}

void leaveStepToStock(ContextImpl &context, const std::string &reason) {
    auto holder = std::make_unique<Holder>();
    holder->reason = reason;
    LastImpl::append(context, std::move(holder));
}

OpenMM::KernelImpl *createStepKernel(const std::string &name, ContextImpl &context) {
    StepPath *const path = stepPathOf(context);
    return path != nullptr ? path->createKernel(name) : nullptr;
}

StepPath *stepPathOf(ContextImpl &context) {
    const auto *const holder = LastImpl::find<Holder>(context);
    return holder != nullptr ? holder->path.get() : nullptr;
}

std::optional<Assignment> stepAssignmentOf(ContextImpl &context, const OpenMM::Force *force) {
    const StepPath *const path = stepPathOf(context);
    if (path == nullptr)
        return integratorAssignmentOf(context);
    return path->assignmentOf(force);
}

Assignment integratorAssignmentOf(ContextImpl &context) {
    const auto *const holder = LastImpl::find<Holder>(context);
    if (holder == nullptr || !holder->path)
        return {Route::Stock, holder == nullptr ? absenceOfPlugin(context) : holder->reason, ""};
    return holder->path->assignmentOfIntegrator();
}

} // namespace fastnb
