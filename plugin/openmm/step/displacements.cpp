#include "openmm/step/displacements.h"

#include "openmm/compat/transfer_impl.h"

#include <openmm/internal/ContextImpl.h>
#include <openmm/kernels.h>

using OpenMM::ATMForce;
using OpenMM::ContextImpl;

namespace fastnb {
namespace {

constexpr double LONGEST_MODERATE_DISPLACEMENT = 1000;

Lever leverOf(int destination, int origin) {
    return destination >= 0 && origin >= 0 ? Lever{destination, origin} : Lever{-1, -1};
}

// OpenMM has refused any other kind of transformation.
Displacements read(const ATMForce &force, long long version) {
    const int count = force.getNumParticles();
    Displacements found = {{}, std::vector<Lever>(size_t(STATES) * count, {-1, -1}), true, true, version};
    for (int i = 0; i < count; i++) {
        const ATMForce::CoordinateTransformation &transformation = force.getParticleTransformation(i);
        if (const auto *const fixed = dynamic_cast<const ATMForce::FixedDisplacement *>(&transformation)) {
            if (fixed->getFixedDisplacement0() != fixed->getFixedDisplacement1())
                found.particles.push_back(i);
            for (const OpenMM::Vec3 &each : {fixed->getFixedDisplacement0(), fixed->getFixedDisplacement1()})
                found.areModerate &=
                    each.dot(each) < LONGEST_MODERATE_DISPLACEMENT * LONGEST_MODERATE_DISPLACEMENT;
            continue;
        }
        const auto &offset = dynamic_cast<const ATMForce::ParticleOffsetDisplacement &>(transformation);
        Lever *const levers = &found.levers[size_t(STATES) * i];
        levers[0] = leverOf(offset.getDestinationParticle0(), offset.getOriginParticle0());
        levers[1] = leverOf(offset.getDestinationParticle1(), offset.getOriginParticle1());
        if (levers[0].origin >= 0 || levers[1].origin >= 0)
            found.particles.push_back(i);
    }
    for (const Lever &lever : found.levers)
        found.isKnown &= lever.destination < count && lever.origin < count;
    return found;
}

class Watcher : public OpenMM::CalcATMForceKernel {
public:
    Watcher(const OpenMM::Platform &platform, const OpenMM::Kernel &stock,
            std::shared_ptr<Displacements> known)
        : CalcATMForceKernel(Name(), platform), stock(stock), known(std::move(known)) {}

    void initialize(const OpenMM::System &system, const ATMForce &force) override {
        inner().initialize(system, force);
    }

    void applyForces(ContextImpl &context, ContextImpl &first, ContextImpl &second, double firstWeight,
                     double secondWeight, const std::map<std::string, double> &derivatives) override {
        inner().applyForces(context, first, second, firstWeight, secondWeight, derivatives);
    }

    void copyState(ContextImpl &context, ContextImpl &first, ContextImpl &second) override {
        inner().copyState(context, first, second);
    }

    void copyParametersToContext(ContextImpl &context, const ATMForce &force) override {
        inner().copyParametersToContext(context, force);
        *known = read(force, known->version + 1);
    }

private:
    CalcATMForceKernel &inner() { return stock.getAs<CalcATMForceKernel>(); }

    OpenMM::Kernel stock;
    const std::shared_ptr<Displacements> known;
};

} // namespace

std::shared_ptr<const Displacements> watchDisplacements(ContextImpl &context, OpenMM::ATMForceImpl &impl) {
    auto known = std::make_shared<Displacements>(read(impl.getOwner(), 0));
    OpenMM::Kernel &kernel = kernelIn(impl);
    kernel = OpenMM::Kernel(new Watcher(context.getPlatform(), kernel, known));
    return known;
}

} // namespace fastnb
