#include "openmm/dispatch/context_engine.h"

#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"

using OpenMM::ContextImpl;

namespace fastnb {

ContextEngine &ContextEngine::of(ContextImpl &context) {
    if (find(context) == nullptr)
        append(context, std::make_unique<ContextEngine>());
    return *find(context);
}

void ContextEngine::initialize(ContextImpl &context) {
    record = completeRecordOf(context);
    if (step)
        step->forcesAreInitialized();
    if (onComplete)
        onComplete(context);
}

void ContextEngine::updateContextState(ContextImpl & /*context*/, bool & /*forcesInvalid*/) {
    if (step)
        step->stateWasUpdated();
}

Assignment ContextEngine::assignmentOfIntegrator() const {
    return step ? step->assignmentOfIntegrator() : Assignment{Route::Stock, whyNoStep, ""};
}

std::optional<Assignment> ContextEngine::assignmentOf(const OpenMM::Force *force) const {
    return step ? step->assignmentOf(force) : assignmentOfIntegrator();
}

std::shared_ptr<DeviceEngine> &deviceEngineOf(ContextImpl &context) {
    return ContextEngine::of(context).device;
}

StepPath *stepPathOf(const ContextImpl &context) {
    const ContextEngine *const engine = ContextEngine::find(context);
    return engine != nullptr ? engine->step.get() : nullptr;
}

FastKernel *firstOwnKernelOf(const ContextImpl &context) {
    const PairForces *const pairForces = PairForces::find(context);
    return pairForces == nullptr || pairForces->nonbonded.empty() ? nullptr
                                                                  : pairForces->nonbonded[0]->ownKernel();
}

bool isOnStepPath(const ContextImpl &context, const OpenMM::Force *force) {
    const StepPath *const path = stepPathOf(context);
    return path != nullptr && path->assignmentOf(force).value_or(Assignment{}).route == Route::Own;
}

bool needsStockList(const ContextImpl &context, OpenMM::ForceImpl &impl) {
    return needsStockList(impl) && !isOnStepPath(context, &impl.getOwner());
}

} // namespace fastnb
