#include "openmm/step/ordered_kernels.h"

#include <openmm/DrudeKernels.h>

#include <utility>

using OpenMM::ContextImpl;
using OpenMM::KernelImpl;

namespace fastnb {
namespace {

template <class Kernel> class Ordered : public Kernel {
public:
    Ordered(KernelImpl *kernel, std::shared_ptr<StepDevice> given)
        : Kernel(Kernel::Name(), given->context.getPlatform()), device(std::move(given)),
          inner(kernel != nullptr ? std::unique_ptr<Kernel>(static_cast<Kernel *>(kernel))
                                  : device->createStock<Kernel>()) {}
    Ordered(const Ordered &) = delete;
    Ordered &operator=(const Ordered &) = delete;

    // The steps may read arrays that go with the kernel.
    ~Ordered() override {
        try {
            device->launchQueuedSteps();
        } catch (const OpenMM::OpenMMException &) { // nothing can read their results any more
        }
    }

protected:
    Kernel &upToDate() const {
        device->launchQueuedSteps();
        return *inner;
    }

    const std::shared_ptr<StepDevice> device;
    const std::unique_ptr<Kernel> inner;
};

class Constraints : public Ordered<OpenMM::ApplyConstraintsKernel> {
public:
    using Ordered::Ordered;
    void initialize(const OpenMM::System &system) override { inner->initialize(system); }
    void apply(ContextImpl &context, double tolerance) override { upToDate().apply(context, tolerance); }
    void applyToVelocities(ContextImpl &context, double tolerance) override {
        upToDate().applyToVelocities(context, tolerance);
    }
};

class Sites : public Ordered<OpenMM::VirtualSitesKernel> {
public:
    using Ordered::Ordered;
    void initialize(const OpenMM::System &system) override { inner->initialize(system); }
    void computePositions(ContextImpl &context) override { upToDate().computePositions(context); }
};

template <class Kernel, class = decltype(&Kernel::copyParametersToContext)> class Terms;

// `Range` says which terms have changed, for the kernels that are told.
template <class Kernel, class Force, class... Range>
class Terms<Kernel, void (Kernel::*)(ContextImpl &, const Force &, Range...)> : public Ordered<Kernel> {
public:
    using Ordered<Kernel>::Ordered;
    void initialize(const OpenMM::System &system, const Force &force) override {
        this->inner->initialize(system, force);
    }
    double execute(ContextImpl &context, bool forces, bool energy) override {
        return this->inner->execute(context, forces, energy);
    }
    void copyParametersToContext(ContextImpl &context, const Force &force, Range... range) override {
        this->upToDate().copyParametersToContext(context, force, range...);
        this->device->holder.noteUpdate(force);
    }
};

struct Entry {
    std::string (*name)();
    KernelImpl *(*wrap)(KernelImpl *kernel, std::shared_ptr<StepDevice> &&device);
};

template <class Wrapper> constexpr Entry entry() {
    return {Wrapper::Name, [](KernelImpl *kernel, std::shared_ptr<StepDevice> &&device) {
                return static_cast<KernelImpl *>(new Wrapper(kernel, std::move(device)));
            }};
}

constexpr Entry ENTRIES[] = {
    entry<Constraints>(),
    entry<Sites>(),
    entry<Terms<OpenMM::CalcCMAPTorsionForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomAngleForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomBondForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomCompoundBondForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomExternalForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomGBForceKernel>>(),
    entry<Terms<OpenMM::CalcCustomTorsionForceKernel>>(),
    entry<Terms<OpenMM::CalcGBSAOBCForceKernel>>(),
    entry<Terms<OpenMM::CalcHarmonicAngleForceKernel>>(),
    entry<Terms<OpenMM::CalcHarmonicBondForceKernel>>(),
    entry<Terms<OpenMM::CalcPeriodicTorsionForceKernel>>(),
    entry<Terms<OpenMM::CalcRBTorsionForceKernel>>(),
};

} // namespace

std::vector<std::string> orderedKernelNames() {
    std::vector<std::string> names;
    for (const Entry &each : ENTRIES)
        names.push_back(each.name());
    return names;
}

KernelImpl *orderKernel(const std::string &name, KernelImpl *kernel, std::shared_ptr<StepDevice> device) {
    for (const Entry &each : ENTRIES)
        if (each.name() == name)
            return each.wrap(kernel, std::move(device));
    if (kernel != nullptr && name == OpenMM::CalcDrudeForceKernel::Name()) // only its own plugin can make one
        return new Terms<OpenMM::CalcDrudeForceKernel>(kernel, std::move(device));
    return kernel;
}

} // namespace fastnb
