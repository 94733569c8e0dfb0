// No base class of OpenMM's integrators has the seed.
#pragma once

#include <openmm/BrownianIntegrator.h>
#include <openmm/CompoundIntegrator.h>
#include <openmm/CustomIntegrator.h>
#include <openmm/DPDIntegrator.h>
#include <openmm/DrudeIntegrator.h>
#include <openmm/LangevinMiddleIntegrator.h>
#include <openmm/QTBIntegrator.h>
#include <openmm/VariableLangevinIntegrator.h>
#include <openmm/serialization/SerializationProxy.h>

namespace fastnb {

template <class... Classes, class Visit> void visitAs(OpenMM::Integrator &integrator, const Visit &visit) {
    ((dynamic_cast<Classes *>(&integrator) != nullptr ? visit(static_cast<Classes &>(integrator)) : void()),
     ...);
}

// This library does not link the Drude plugin's, whose type information UBSan needs for any call of a method.
class DrudeSeed {
public:
    explicit DrudeSeed(OpenMM::Integrator &integrator)
        : seed(reinterpret_cast<OpenMM::DrudeIntegrator &>(integrator).*&Key::randomNumberSeed) {}
    int getRandomNumberSeed() const { return seed; }
    void setRandomNumberSeed(int value) { seed = value; }

private:
    struct Key : OpenMM::DrudeIntegrator {
        using DrudeIntegrator::randomNumberSeed;
    };
    int &seed;
};

// Calls `visit` with each part of a serializable integrator that is of one of OpenMM's classes with a seed.
// NOLINTNEXTLINE(misc-no-recursion): as deep as the CompoundIntegrators
template <class Visit> void visitSeeded(OpenMM::Integrator &integrator, const Visit &visit) {
    using namespace OpenMM;
    if (auto *const compound = dynamic_cast<CompoundIntegrator *>(&integrator))
        for (int i = 0; i < compound->getNumIntegrators(); i++)
            visitSeeded(compound->getIntegrator(i), visit);
    visitAs<BrownianIntegrator, CustomIntegrator, DPDIntegrator, LangevinMiddleIntegrator, QTBIntegrator,
            VariableLangevinIntegrator>(integrator, visit);
    if (SerializationProxy::getProxy(typeid(integrator)).getTypeName() == "DrudeLangevinIntegrator") {
        DrudeSeed part(integrator);
        visit(part);
    }
}

} // namespace fastnb
