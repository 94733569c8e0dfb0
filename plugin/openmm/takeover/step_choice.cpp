#include "openmm/takeover/step_choice.h"

#include "openmm/dispatch/step_dispatch.h"
#include "openmm/support/private_integrator.h"
#include "openmm/takeover/settings.h"

namespace fastnb {

void chooseStepPath(const Adapter &adapter, OpenMM::ContextImpl &context) {
    if (adapter.createStepPath == nullptr)
        return leaveStepToStock(context, "fastnb takes more than pair forces on CUDA and OpenCL alone");
    if (dynamic_cast<const PrivateIntegrator *>(&context.getIntegrator()) != nullptr ||
        !currentSettings(context.getSystem(), context.getIntegrator()).asksForEngine())
        return leaveStepToStock(context, "neither enable nor accelerate was called");
    const StepMode mode = currentStepMode();
    if (mode == StepMode::Stock)
        return leaveStepToStock(context, "the whole step is switched off");
    attachStepPath(adapter, context, mode == StepMode::OwnWithStockNoise,
                   replicaCountOf(context.getIntegrator()));
}

} // namespace fastnb
