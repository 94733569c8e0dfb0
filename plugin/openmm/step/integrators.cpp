#include "openmm/step/integrators.h"

#include <openmm/common/IntegrationUtilities.h>
#include <openmm/reference/SimTKOpenMMRealType.h>

#include <utility>

using OpenMM::ContextImpl;
using OpenMM::LangevinMiddleIntegrator;
using OpenMM::VerletIntegrator;

namespace fastnb {
namespace {

// A step of either integrator is one move.
class OneMove {
public:
    OneMove(std::shared_ptr<Mover> given, const MoveCode &stepCode, const MoveCode &energyCode)
        : mover(std::move(given)), step(*mover, stepCode), energy(*mover, energyCode) {}
    OneMove(const OneMove &) = delete;
    OneMove &operator=(const OneMove &) = delete;

    ~OneMove() {
        if (isAnticipating)
            mover->evaluator.besideEnergy = nullptr;
    }

    void initialize(const OpenMM::Integrator &integrator, std::optional<int> seed) {
        mover->initialize(seed);
        mover->device.assignments[&integrator] = {Route::Own, "one kernel moves the atoms", ""};
    }

    void advance(const OpenMM::Integrator &integrator, double kept = 0, double noise = 0) {
        StepDevice &device = mover->device;
        const double time = integrator.getStepSize();
        const double values[] = {
            time, 1 / time,
            constraint_threshold(device.config()->precision, integrator.getConstraintTolerance()), kept,
            noise};
        const OpenMM::ContextSelector selector(device.compute());
        device.compute().getIntegrationUtilities().setNextStepSize(
            time); // which an Andersen thermostat reads
        step.run(values, Forces::Latest);
        mover->placeLeftSites();
        mover->endStep(time);
    }

    // For a kinetic energy that needs no forces: starts it beside each potential energy.
    void anticipateQueries() {
        isAnticipating = true;
        mover->evaluator.besideEnergy = [this] {
            anticipated = mover->evaluator.count();
            return energy.compiled();
        };
    }

    double kineticEnergy(std::optional<double> timeShift) {
        if (std::exchange(anticipated, std::nullopt) != mover->evaluator.count())
            energy.run(timeShift ? &*timeShift : nullptr, timeShift ? Forces::InHostBuffer : Forces::None);
        return energy.sum();
    }

private:
    const std::shared_ptr<Mover> mover;
    Mover::Program step, energy;
    bool isAnticipating = false;
    std::optional<long long> anticipated; // the evaluation that it was last started beside
};

class LangevinMiddleKernel : public OpenMM::IntegrateLangevinMiddleStepKernel {
public:
    explicit LangevinMiddleKernel(const std::shared_ptr<Mover> &mover)
        : IntegrateLangevinMiddleStepKernel(Name(), mover->device.context.getPlatform()),
          moves(mover, LANGEVIN_MIDDLE_MOVE, KINETIC_ENERGY_MOVE) {}

    void initialize(const OpenMM::System & /*system*/, const LangevinMiddleIntegrator &integrator) override {
        moves.initialize(integrator, integrator.getRandomNumberSeed());
        moves.anticipateQueries();
    }

    void execute(ContextImpl & /*context*/, const LangevinMiddleIntegrator &integrator) override {
        const double damping = integrator.getStepSize() * integrator.getFriction();
        moves.advance(integrator, std::exp(-damping),
                      std::sqrt(-std::expm1(-2 * damping) * BOLTZ * integrator.getTemperature()));
    }

    double computeKineticEnergy(ContextImpl & /*context*/,
                                const LangevinMiddleIntegrator & /*integrator*/) override {
        return moves.kineticEnergy(std::nullopt);
    }

private:
    OneMove moves;
};

class VerletKernel : public OpenMM::IntegrateVerletStepKernel {
public:
    explicit VerletKernel(const std::shared_ptr<Mover> &mover)
        : IntegrateVerletStepKernel(Name(), mover->device.context.getPlatform()),
          moves(mover, VERLET_MOVE, LATER_KINETIC_ENERGY_MOVE) {}

    void initialize(const OpenMM::System & /*system*/, const VerletIntegrator &integrator) override {
        moves.initialize(integrator, std::nullopt);
    }

    void execute(ContextImpl & /*context*/, const VerletIntegrator &integrator) override {
        moves.advance(integrator);
    }

    // The velocities lag half a step behind.
    double computeKineticEnergy(ContextImpl & /*context*/, const VerletIntegrator &integrator) override {
        return moves.kineticEnergy(integrator.getStepSize() / 2);
    }

private:
    OneMove moves;
};

// Like OpenMM's on a GPU, it acts at every step, whatever the frequency is.
class DriftKernel : public OpenMM::RemoveCMMotionKernel {
public:
    DriftKernel(std::shared_ptr<Mover> given, std::function<bool()> moveFollows)
        : RemoveCMMotionKernel(Name(), given->device.context.getPlatform()), mover(std::move(given)),
          moveFollows(std::move(moveFollows)), stock(mover->device.createStock<RemoveCMMotionKernel>()) {}

    void initialize(const OpenMM::System &system, const OpenMM::CMMotionRemover &force) override {
        stock->initialize(system, force);
    }

    void execute(ContextImpl &context) override {
        if (moveFollows() && mover->canDeferDrift())
            mover->deferDrift();
        else
            stock->execute(context);
    }

private:
    const std::shared_ptr<Mover> mover;
    const std::function<bool()> moveFollows;
    const std::unique_ptr<RemoveCMMotionKernel> stock;
};

} // namespace

OpenMM::KernelImpl *createLangevinMiddleKernel(const std::shared_ptr<Mover> &mover) {
    return new LangevinMiddleKernel(mover);
}

OpenMM::KernelImpl *createVerletKernel(const std::shared_ptr<Mover> &mover) {
    return new VerletKernel(mover);
}

OpenMM::KernelImpl *createDriftKernel(std::shared_ptr<Mover> mover, std::function<bool()> moveFollows) {
    return new DriftKernel(std::move(mover), std::move(moveFollows));
}

} // namespace fastnb
