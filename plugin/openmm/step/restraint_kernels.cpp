#include "openmm/step/restraint_kernels.h"

#include "openmm/dispatch/context_engine.h"

#include <openmm/CustomCentroidBondForce.h>
#include <openmm/RGForce.h>
#include <openmm/RMSDForce.h>

#include <utility>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

// Stock's kernel is always made. It checks the force, and tells OpenMM which molecules differ in it. Without
// a model it computes the force too.
template <class Base> class WithStock : public Base {
public:
    explicit WithStock(std::shared_ptr<Restraints> given)
        : Base(Base::Name(), given->device.context.getPlatform()), all(std::move(given)),
          stock(all->device.createStock<Base>()) {}

protected:
    const std::shared_ptr<Restraints> all;
    const std::unique_ptr<Base> stock;
    BiasModel *model = nullptr;
};

template <class Base, class Force> class Fixed : public WithStock<Base> {
public:
    using WithStock<Base>::WithStock;

    void initialize(const OpenMM::System &system, const Force &force) override {
        this->stock->initialize(system, force);
        this->model = this->all->add(force, [&] { return BiasModel(force, system); });
    }

    double execute(ContextImpl &context, bool forces, bool energy) override {
        return this->model != nullptr ? 0 : this->stock->execute(context, forces, energy);
    }
};

template <class Base, class Force> class Updated : public Fixed<Base, Force> {
public:
    using Fixed<Base, Force>::Fixed;

    void copyParametersToContext(ContextImpl &context, const Force &force) override {
        this->all->device.launchQueuedSteps();
        this->stock->copyParametersToContext(context, force);
        if (this->model != nullptr)
            this->all->update(*this->model, force);
        this->all->device.holder.noteUpdate(force);
    }
};

// The inner Context has no part in an evaluation. It gets the state only when somebody is about to use it.
class Variables : public WithStock<OpenMM::CalcCustomCVForceKernel> {
public:
    using WithStock::WithStock;

    void initialize(const OpenMM::System &system, const OpenMM::CustomCVForce &force,
                    ContextImpl &inner) override {
        stock->initialize(system, force, inner);
        StepPath *const path = stepPathOf(inner);
        model = all->add(force, [&] {
            if (path == nullptr)
                throw Error(FASTNB_UNSUPPORTED, "enable was not called for its variables");
            return BiasModel(force, inner.getSystem());
        });
        if (model == nullptr || path == nullptr)
            return;
        path->holder().afterUpdate = [this](const OpenMM::Force &variable) { all->update(*model, variable); };
        path->holder().beforeUse = [this, &inner] {
            if (innerIsBehind)
                copyState(all->device.context, inner);
        };
    }

    double execute(ContextImpl &context, ContextImpl &inner, bool forces, bool energy) override {
        innerIsBehind = model != nullptr;
        return model != nullptr ? 0 : stock->execute(context, inner, forces, energy);
    }

    void copyState(ContextImpl &context, ContextImpl &inner) override {
        innerIsBehind = false;
        all->device.launchQueuedSteps();
        stock->copyState(context, inner);
    }

    void copyParametersToContext(ContextImpl &context, const OpenMM::CustomCVForce &force) override {
        if (model != nullptr)
            all->update(*model, force);
        else
            stock->copyParametersToContext(context, force);
    }

private:
    bool innerIsBehind = false;
};

using Centroids = Updated<OpenMM::CalcCustomCentroidBondForceKernel, OpenMM::CustomCentroidBondForce>;
using Deviation = Updated<OpenMM::CalcRMSDForceKernel, OpenMM::RMSDForce>;
using Gyration = Fixed<OpenMM::CalcRGForceKernel, OpenMM::RGForce>;

} // namespace

std::vector<std::string> restraintKernelNames() {
    return {Variables::Name(), Centroids::Name(), Deviation::Name(), Gyration::Name()};
}

OpenMM::KernelImpl *createRestraintKernel(const std::string &name, std::shared_ptr<Restraints> restraints) {
    if (name == Variables::Name())
        return new Variables(std::move(restraints));
    if (name == Centroids::Name())
        return new Centroids(std::move(restraints));
    if (name == Deviation::Name())
        return new Deviation(std::move(restraints));
    return name == Gyration::Name() ? new Gyration(std::move(restraints)) : nullptr;
}

} // namespace fastnb
