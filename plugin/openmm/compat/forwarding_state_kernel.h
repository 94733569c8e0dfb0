// OpenMM's packages lack headers that its UpdateStateDataKernels for Reference and CPU need, so those can't
// be subclassed.
#pragma once

#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

#include <memory>
#include <utility>

namespace fastnb {

template <class = decltype(&OpenMM::UpdateStateDataKernel::getPositions)> class ForwardingStateKernel;

// Passes all but the checkpoints on to `stock`. `Options` are what getPositions takes in some versions.
template <class... Options>
class ForwardingStateKernel<void (OpenMM::UpdateStateDataKernel::*)(
    OpenMM::ContextImpl &, std::vector<OpenMM::Vec3> &, Options...)> : public OpenMM::UpdateStateDataKernel {
public:
    using Impl = OpenMM::ContextImpl;
    using Vec3 = OpenMM::Vec3;
    using Vectors = std::vector<Vec3>;

    ForwardingStateKernel(Impl &context, std::unique_ptr<UpdateStateDataKernel> stock)
        : UpdateStateDataKernel(Name(), context.getPlatform()), stock(std::move(stock)) {}

    void initialize(const OpenMM::System &system) override { stock->initialize(system); }
    double getTime(const Impl &context) const override { return stock->getTime(context); }
    void setTime(Impl &context, double time) override { stock->setTime(context, time); }
    long long getStepCount(const Impl &context) const override { return stock->getStepCount(context); }
    void setStepCount(const Impl &context, long long count) override { stock->setStepCount(context, count); }
    void getPositions(Impl &context, Vectors &to, Options... options) override {
        upToDate().getPositions(context, to, options...);
    }
    void setPositions(Impl &context, const Vectors &from) override { upToDate().setPositions(context, from); }
    void getVelocities(Impl &context, Vectors &to) override { upToDate().getVelocities(context, to); }
    void setVelocities(Impl &context, const Vectors &from) override {
        upToDate().setVelocities(context, from);
    }
    void getForces(Impl &context, Vectors &to) override { upToDate().getForces(context, to); }
    void computeShiftedVelocities(Impl &context, double shift, Vectors &to) override {
        upToDate().computeShiftedVelocities(context, shift, to);
    }
    void getEnergyParameterDerivatives(Impl &context, std::map<std::string, double> &to) override {
        upToDate().getEnergyParameterDerivatives(context, to);
    }
    void getPeriodicBoxVectors(Impl &context, Vec3 &a, Vec3 &b, Vec3 &c) const override {
        stock->getPeriodicBoxVectors(context, a, b, c);
    }
    void setPeriodicBoxVectors(Impl &context, const Vec3 &a, const Vec3 &b, const Vec3 &c) override {
        upToDate().setPeriodicBoxVectors(context, a, b, c);
    }

protected:
    // For the calls that read or change the particles.
    virtual UpdateStateDataKernel &upToDate() { return *stock; }

    const std::unique_ptr<UpdateStateDataKernel> stock;
};

} // namespace fastnb
