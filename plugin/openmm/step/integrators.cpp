#include "openmm/step/integrators.h"

#include <openmm/common/IntegrationUtilities.h>
#include <openmm/reference/SimTKOpenMMRealType.h>

#include <utility>

using OpenMM::ContextImpl;
using OpenMM::LangevinMiddleIntegrator;
using OpenMM::VerletIntegrator;

namespace fastnb {
namespace {

// A step of either integrator is one update.
class OneUpdate {
public:
    OneUpdate(std::shared_ptr<Updater> given, const UpdateCode &stepCode, const UpdateCode &energyCode)
        : updater(std::move(given)), step(*updater, stepCode), energy(*updater, energyCode) {}
    OneUpdate(const OneUpdate &) = delete;
    OneUpdate &operator=(const OneUpdate &) = delete;

    ~OneUpdate() {
        if (isAnticipating)
            updater->evaluator.besideEnergy = nullptr;
    }

    void initialize(const OpenMM::Integrator &integrator, std::optional<int> seed) {
        updater->initialize(seed);
        updater->device.assignments[&integrator] = {Route::Own, "one kernel moves the atoms", ""};
    }

    void advance(const OpenMM::Integrator &integrator, double kept = 0, double noise = 0) {
        StepDevice &device = updater->device;
        const double time = integrator.getStepSize();
        const double values[] = {
            time, 1 / time,
            constraint_threshold(device.config()->precision, integrator.getConstraintTolerance()), kept,
            noise};
        const OpenMM::ContextSelector selector(device.compute());
        device.compute().getIntegrationUtilities().setNextStepSize(
            time); // which an Andersen thermostat reads
        step.run(values, Forces::Latest);
        updater->placeLeftSites();
        updater->endStep(time);
    }

    // For a kinetic energy that needs no forces: starts it beside each potential energy.
    void anticipateQueries() {
        isAnticipating = true;
        updater->evaluator.besideEnergy = [this] {
            anticipated = updater->evaluator.count();
            return energy.compiled();
        };
    }

    double kineticEnergy(std::optional<double> timeShift) {
        if (std::exchange(anticipated, std::nullopt) != updater->evaluator.count())
            energy.run(timeShift ? &*timeShift : nullptr, timeShift ? Forces::InOpenMMBuffer : Forces::None);
        return energy.sum();
    }

private:
    const std::shared_ptr<Updater> updater;
    Updater::Program step, energy;
    bool isAnticipating = false;
    std::optional<long long> anticipated; // the evaluation that it was last started beside
};

class LangevinMiddleKernel : public OpenMM::IntegrateLangevinMiddleStepKernel {
public:
    explicit LangevinMiddleKernel(const std::shared_ptr<Updater> &updater)
        : IntegrateLangevinMiddleStepKernel(Name(), updater->device.context.getPlatform()),
          updates(updater, LANGEVIN_MIDDLE_UPDATE, KINETIC_ENERGY_UPDATE) {}

    void initialize(const OpenMM::System & /*system*/, const LangevinMiddleIntegrator &integrator) override {
        updates.initialize(integrator, integrator.getRandomNumberSeed());
        updates.anticipateQueries();
    }

    void execute(ContextImpl & /*context*/, const LangevinMiddleIntegrator &integrator) override {
        const double damping = integrator.getStepSize() * integrator.getFriction();
        updates.advance(integrator, std::exp(-damping),
                        std::sqrt(-std::expm1(-2 * damping) * BOLTZ * integrator.getTemperature()));
    }

    double computeKineticEnergy(ContextImpl & /*context*/,
                                const LangevinMiddleIntegrator & /*integrator*/) override {
        return updates.kineticEnergy(std::nullopt);
    }

private:
    OneUpdate updates;
};

class VerletKernel : public OpenMM::IntegrateVerletStepKernel {
public:
    explicit VerletKernel(const std::shared_ptr<Updater> &updater)
        : IntegrateVerletStepKernel(Name(), updater->device.context.getPlatform()),
          updates(updater, VERLET_UPDATE, LATER_KINETIC_ENERGY_UPDATE) {}

    void initialize(const OpenMM::System & /*system*/, const VerletIntegrator &integrator) override {
        updates.initialize(integrator, std::nullopt);
    }

    void execute(ContextImpl & /*context*/, const VerletIntegrator &integrator) override {
        updates.advance(integrator);
    }

    // The velocities lag half a step behind.
    double computeKineticEnergy(ContextImpl & /*context*/, const VerletIntegrator &integrator) override {
        return updates.kineticEnergy(integrator.getStepSize() / 2);
    }

private:
    OneUpdate updates;
};

// Like OpenMM's on a GPU, it acts at every step, whatever the frequency is.
class CMMotionKernel : public OpenMM::RemoveCMMotionKernel {
public:
    CMMotionKernel(std::shared_ptr<Updater> given, std::function<bool()> updateFollows)
        : RemoveCMMotionKernel(Name(), given->device.context.getPlatform()), updater(std::move(given)),
          updateFollows(std::move(updateFollows)),
          stock(updater->device.createStock<RemoveCMMotionKernel>()) {}

    void initialize(const OpenMM::System &system, const OpenMM::CMMotionRemover &force) override {
        stock->initialize(system, force);
    }

    void execute(ContextImpl &context) override {
        if (updateFollows() && updater->canDeferCMMotion())
            updater->deferCMMotion();
        else
            stock->execute(context);
    }

private:
    const std::shared_ptr<Updater> updater;
    const std::function<bool()> updateFollows;
    const std::unique_ptr<RemoveCMMotionKernel> stock;
};

} // namespace

OpenMM::KernelImpl *createLangevinMiddleKernel(const std::shared_ptr<Updater> &updater) {
    return new LangevinMiddleKernel(updater);
}

OpenMM::KernelImpl *createVerletKernel(const std::shared_ptr<Updater> &updater) {
    return new VerletKernel(updater);
}

OpenMM::KernelImpl *createCMMotionKernel(std::shared_ptr<Updater> updater,
                                         std::function<bool()> updateFollows) {
    return new CMMotionKernel(std::move(updater), std::move(updateFollows));
}

} // namespace fastnb
