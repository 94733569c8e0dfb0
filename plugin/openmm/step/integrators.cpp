#include "openmm/step/integrators.h"

#include <openmm/LangevinIntegrator.h>
#include <openmm/common/IntegrationUtilities.h>
#include <openmm/reference/SimTKOpenMMRealType.h>

#include <array>
#include <utility>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

// Such an integrator has a friction and a seed too, and draws one random vector for each atom in a step.
template <class Integrator, class = void> constexpr bool HAS_THERMOSTAT = false;
template <class Integrator>
constexpr bool HAS_THERMOSTAT<Integrator, std::void_t<decltype(&Integrator::getTemperature)>> = true;

// A step is one update. `Aliases` are the subclasses of OpenMM's that change nothing.
template <class Base, class Integrator, class... Aliases> class BuiltInKernel : public Base {
public:
    BuiltInKernel(const BuiltInIntegrator &entry, std::shared_ptr<Integration> given)
        : Base(Base::Name(), given->device.context.getPlatform()), integration(std::move(given)),
          device(integration->device), lagInSteps(entry.lagInSteps),
          step(*integration,
               {entry.function, nullptr, INTEGRATOR_VALUES, HAS_THERMOSTAT<Integrator> ? 1 : 0, true, true,
                false, entry.solves, 0},
               true),
          energy(*integration, kineticEnergyCode(lags())) {}
    BuiltInKernel(const BuiltInKernel &) = delete;
    BuiltInKernel &operator=(const BuiltInKernel &) = delete;

    ~BuiltInKernel() override {
        if (!lags())
            integration->evaluations.besideEnergy = nullptr;
    }

    void initialize(const OpenMM::System & /*system*/, const Integrator &integrator) override {
        if constexpr (HAS_THERMOSTAT<Integrator>)
            integration->initialize(integrator.getRandomNumberSeed());
        else
            integration->initialize(std::nullopt);
        device.assignments[&integrator] = {Route::Own, "one kernel moves the atoms", ""};
        // Any other subclass in C++ could do anything between the parts of a step.
        if (typeid(integrator) == typeid(Integrator) || ((typeid(integrator) == typeid(Aliases)) || ...))
            device.countOwnIntegrator();
        if (!lags()) // so that the kinetic energy needs no forces, and can start beside each potential energy
            integration->evaluations.besideEnergy = [this] {
                anticipated = integration->evaluations.count();
                return energy.prepare(nullptr);
            };
    }

    void execute(ContextImpl & /*context*/, const Integrator &integrator) override {
        const DeviceSelector selector(device.compute());
        // An Andersen thermostat reads that.
        device.compute().getIntegrationUtilities().setNextStepSize(integrator.getStepSize());
        step.run(valuesOf(integrator).data(), Forces::Latest);
        integration->endStep(integrator.getStepSize());
    }

    double computeKineticEnergy(ContextImpl & /*context*/, const Integrator &integrator) override {
        if (integration->evaluations.isComparing())
            return 0;
        if (std::exchange(anticipated, std::nullopt) != integration->evaluations.count())
            energy.run(valuesOf(integrator).data(), lags() ? Forces::InOpenMMBuffer : Forces::None);
        return energy.sum();
    }

private:
    bool lags() const { return lagInSteps != 0; }

    std::array<double, INTEGRATOR_VALUES> valuesOf(const Integrator &integrator) const {
        IntegratorSettings settings = {integrator.getStepSize(), integrator.getConstraintTolerance(), 0, 0,
                                       lagInSteps};
        if constexpr (HAS_THERMOSTAT<Integrator>) {
            settings.friction = integrator.getFriction();
            settings.thermal_energy = BOLTZ * integrator.getTemperature();
        }
        std::array<double, INTEGRATOR_VALUES> values = {};
        integrator_values(&settings, values.data());
        return values;
    }

    const std::shared_ptr<Integration> integration;
    StepDevice &device;
    const double lagInSteps;
    Integration::Program step, energy;
    std::optional<long long> anticipated; // the evaluation that the kinetic energy was last started beside
};

template <class Base, class... Integrators>
BuiltInIntegrator entry(const char *function, int solves, double lagInSteps = 0) {
    const auto create = [](const BuiltInIntegrator &self, const std::shared_ptr<Integration> &integration) {
        return static_cast<OpenMM::KernelImpl *>(new BuiltInKernel<Base, Integrators...>(self, integration));
    };
    return {Base::Name, create, function, solves, lagInSteps};
}

// Like OpenMM's on a GPU, it acts at every step, whatever the frequency is.
class CMMotionKernel : public OpenMM::RemoveCMMotionKernel {
public:
    explicit CMMotionKernel(std::shared_ptr<Integration> given)
        : RemoveCMMotionKernel(Name(), given->device.context.getPlatform()), integration(std::move(given)),
          stock(integration->device.createStock<RemoveCMMotionKernel>()) {}

    void initialize(const OpenMM::System &system, const OpenMM::CMMotionRemover &force) override {
        stock->initialize(system, force);
    }

    void execute(ContextImpl &context) override {
        if (integration->device.fusion().owns_velocities)
            integration->deferCMMotion();
        else
            stock->execute(context);
    }

private:
    const std::shared_ptr<Integration> integration;
    const std::unique_ptr<RemoveCMMotionKernel> stock;
};

} // namespace

const std::vector<BuiltInIntegrator> &builtInIntegrators() {
    using namespace OpenMM;
    static const std::vector<BuiltInIntegrator> TABLE = {
        entry<IntegrateVerletStepKernel, VerletIntegrator>("verlet", 1, 0.5),
        entry<IntegrateLangevinMiddleStepKernel, LangevinMiddleIntegrator, LangevinIntegrator>(
            "langevin_middle", 2),
        entry<IntegrateBrownianStepKernel, BrownianIntegrator>("brownian", 1),
    };
    return TABLE;
}

UpdateCode kineticEnergyCode(bool lags) {
    return {"kinetic_energy", nullptr, lags ? INTEGRATOR_VALUES : 0, 0, lags, false, true, lags ? 1 : 0, 0};
}

OpenMM::KernelImpl *createCMMotionKernel(std::shared_ptr<Integration> integration) {
    return new CMMotionKernel(std::move(integration));
}

} // namespace fastnb
