#include "openmm/step/state_kernel.h"

#include <openmm/common/CommonKernels.h>

#include <utility>

using OpenMM::ContextImpl;
using OpenMM::Vec3;

namespace fastnb {
namespace {

class StateKernel : public OpenMM::CommonUpdateStateDataKernel {
public:
    StateKernel(std::shared_ptr<Trials> given, std::shared_ptr<Updater> updater)
        : CommonUpdateStateDataKernel(Name(), given->device.context.getPlatform(), given->device.compute()),
          trials(std::move(given)), updater(std::move(updater)) {}

    void setPeriodicBoxVectors(ContextImpl &context, const Vec3 &a, const Vec3 &b, const Vec3 &c) override {
        OpenMM::ComputeContext &compute = trials->device.compute();
        const bool fits = compute.getBoxIsTriclinic() || (b[0] == 0 && c[0] == 0 && c[1] == 0);
        if (fits && trials->isUnwrapped())
            compute.setPeriodicBoxVectors(a, b, c);
        else
            CommonUpdateStateDataKernel::setPeriodicBoxVectors(context, a, b, c);
    }

    void setVelocities(ContextImpl &context, const std::vector<Vec3> &velocities) override {
        updater->cancelCMMotion();
        CommonUpdateStateDataKernel::setVelocities(context, velocities);
    }

    void loadCheckpoint(ContextImpl &context, std::istream &stream) override {
        updater->cancelCMMotion();
        CommonUpdateStateDataKernel::loadCheckpoint(context, stream);
    }

private:
    const std::shared_ptr<Trials> trials;
    const std::shared_ptr<Updater> updater;
};

} // namespace

OpenMM::KernelImpl *createStateKernel(std::shared_ptr<Trials> trials, std::shared_ptr<Updater> updater) {
    return new StateKernel(std::move(trials), std::move(updater));
}

} // namespace fastnb
