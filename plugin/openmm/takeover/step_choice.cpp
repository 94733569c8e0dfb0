#include "openmm/takeover/step_choice.h"

#include "openmm/dispatch/context_engine.h"
#include "openmm/dispatch/context_record.h"
#include "openmm/dispatch/pair_forces.h"
#include "openmm/dispatch/replica_mark.h"
#include "openmm/support/error.h"
#include "openmm/support/private_integrator.h"
#include "openmm/takeover/settings.h"

namespace fastnb {
namespace {

// Empty unless the settings leave the step to OpenMM.
std::string refusalOf(const Adapter &adapter, OpenMM::ContextImpl &context) {
    if (adapter.step->createPath == nullptr)
        return "fastnb takes more than pair forces on CUDA and OpenCL alone";
    if (dynamic_cast<const PrivateIntegrator *>(&context.getIntegrator()) != nullptr ||
        !currentSettings(context.getSystem(), context.getIntegrator()).asksForEngine())
        return "neither enable nor accelerate was called";
    return currentStepMode() == StepMode::Stock ? "the whole step is switched off" : "";
}

} // namespace

void chooseStepPath(const Adapter &adapter, OpenMM::ContextImpl &context) {
    ContextEngine &engine = ContextEngine::of(context);
    if (const ReplicaMark &mark = replicaMarkOf(context.getIntegrator()); mark.count > 0)
        engine.replica = {mark.count, mark.index, mark.prepareSeed()};
    engine.whyNoStep = refusalOf(adapter, context);
    if (!engine.whyNoStep.empty())
        return;
    const auto ownPairForces = [&engine] { return engine.pairForces ? engine.pairForces->ownCount() : 0; };
    const auto presentGroups = [&engine](const ForceSet &leftOut) {
        unsigned groups = 0;
        for (const RecordedForce &force : engine.record->forces)
            if (leftOut.count(force.address) == 0)
                groups |= force.readsOwner ? ~0U : force.groups;
        return groups;
    };
    const bool usesStockNoise = currentStepMode() == StepMode::OwnWithStockNoise;
    try {
        engine.step =
            adapter.step->createPath({context, usesStockNoise, engine.replica, ownPairForces, presentGroups});
    } catch (const Error &error) {
        engine.whyNoStep = error.cause();
    }
}

} // namespace fastnb
