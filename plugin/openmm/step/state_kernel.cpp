#include "openmm/step/state_kernel.h"

#include "openmm/compat/forwarding_state_kernel.h"
#include "openmm/step/checkpoint_kernel.h"

#include <utility>

using OpenMM::ContextImpl;
using OpenMM::Vec3;

namespace fastnb {
namespace {

class StateKernel : public ForwardingStateKernel<> {
public:
    StateKernel(std::shared_ptr<Trials> given, std::shared_ptr<Integration> integration,
                ReplicaIdentity replica)
        : ForwardingStateKernel(given->device.context,
                                std::make_unique<CheckpointKernel>(given->device.context, replica)),
          trials(std::move(given)), integration(std::move(integration)) {}

    void setPeriodicBoxVectors(ContextImpl &context, const Vec3 &a, const Vec3 &b, const Vec3 &c) override {
        OpenMM::ComputeContext &openmm = trials->device.compute();
        const bool fits = openmm.getBoxIsTriclinic() || (b[0] == 0 && c[0] == 0 && c[1] == 0);
        if (fits && trials->isUnwrapped())
            openmm.setPeriodicBoxVectors(a, b, c);
        else
            upToDate().setPeriodicBoxVectors(context, a, b, c);
    }

    // A step that failed for want of positions has left an update expected.
    void setPositions(ContextImpl &context, const std::vector<Vec3> &positions) override {
        integration->evaluations.expectUpdate(false);
        upToDate().setPositions(context, positions);
    }

    void setVelocities(ContextImpl &context, const std::vector<Vec3> &velocities) override {
        integration->cancelCMMotion();
        upToDate().setVelocities(context, velocities);
    }

    void createCheckpoint(ContextImpl &context, std::ostream &stream) override {
        upToDate().createCheckpoint(context, stream);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        integration->evaluations.expectUpdate(false);
        integration->cancelCMMotion();
        upToDate().loadCheckpoint(context, stream);
    }

private:
    UpdateStateDataKernel &upToDate() override {
        trials->device.holder.noteUse();
        trials->device.launchQueuedSteps();
        return *stock;
    }

    const std::shared_ptr<Trials> trials;
    const std::shared_ptr<Integration> integration;
};

} // namespace

OpenMM::KernelImpl *createStateKernel(std::shared_ptr<Trials> trials,
                                      std::shared_ptr<Integration> integration, ReplicaIdentity replica) {
    return new StateKernel(std::move(trials), std::move(integration), replica);
}

} // namespace fastnb
