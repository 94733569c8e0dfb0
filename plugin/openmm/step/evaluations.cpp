#include "openmm/step/evaluations.h"

#include "openmm/compat/global_parameters.h"

#include <openmm/common/BondedUtilities.h>
#include <openmm/common/IntegrationUtilities.h>

#include <cmath>
#include <utility>

using OpenMM::ContextImpl;

namespace fastnb {
namespace {

StepStage stageOf(StepAction action) {
    StepStage stage = {};
    stage.action = action;
    return stage;
}

} // namespace

class Evaluations::Kernel : public OpenMM::CalcForcesAndEnergyKernel {
public:
    explicit Kernel(std::shared_ptr<Evaluations> evaluations)
        : CalcForcesAndEnergyKernel(Name(), evaluations->device.context.getPlatform()),
          self(std::move(evaluations)), device(self->device),
          stock(device.createStock<CalcForcesAndEnergyKernel>()) {}

    void initialize(const OpenMM::System &system) override { stock->initialize(system); }

    void beginComputation(ContextImpl &context, bool forces, bool energy, int groups) override {
        device.holder.noteUse();
        device.holdGenerator(false);
        self->evaluations++;
        self->heldGroups.reset();
        fusion = device.fusion();
        if (self->mayHold(fusion, forces, energy)) {
            // Stock's beginning clears buffers that nothing will read, and prepares work that no force has.
            OpenMM::ComputeContext &compute = device.compute();
            compute.setForcesValid(true);
            compute.setComputeForceCount(compute.getComputeForceCount() + 1);
            self->heldGroups = unsigned(groups);
        } else {
            device.launchQueuedSteps();
            device.openmmForcesWillChange();
            stock->beginComputation(context, forces, energy, groups);
        }
        device.runtime().open(forces, energy, self->heldGroups.has_value());
        const unsigned selected = forces || energy ? unsigned(groups) : 0;
        self->box.follow();
        self->restraints.select(selected);
        self->bonded.select(selected);
        self->allPairs.select(selected);
        if (const Postponement *const postponed = self->postponement;
            postponed != nullptr && postponed->groupsApart != 0)
            self->bonded.selectApart(postponed->groupsApart, postponed->forcesApart);
    }

    double finishComputation(ContextImpl &context, bool forces, bool energy, int groups,
                             bool &valid) override {
        if (self->heldGroups && !energy)
            return 0;
        const double total = energy && fusion.knows_all_work
                                 ? self->sumEnergy(forces, groups, valid)
                                 : stock->finishComputation(context, forces, energy, groups, valid) -
                                       self->receiveOrigin(false);
        if (self->origin == Origin::Wanted)
            self->origin = Origin::Zero;
        device.holdGenerator(true);
        if (energy && std::isnan(total))
            self->restraints.rejectNaN(unsigned(groups));
        return total;
    }

private:
    const std::shared_ptr<Evaluations> self;
    StepDevice &device;
    const std::unique_ptr<CalcForcesAndEnergyKernel> stock;
    Fusion fusion = {}; // at the start of the open evaluation
};

OpenMM::KernelImpl *Evaluations::createKernel(std::shared_ptr<Evaluations> evaluations) {
    return new Kernel(std::move(evaluations));
}

bool Evaluations::mayHold(const Fusion &fusion, bool forces, bool energy) {
    const bool isForUpdate = std::exchange(updateIsNext, false);
    if (forces && !device.runtime().isReadyToStep())
        return false;
    return energy ? fusion.fuses_energy : forces && isForUpdate && fusion.fuses_forces;
}

Step Evaluations::startOfHeldStep() {
    const unsigned groups = std::exchange(heldGroups, std::nullopt).value_or(0);
    Step step = {};
    step_add(&step, stageOf(STEP_EVALUATE));
    if ((groups & device.stockGroups) != 0) {
        if (GlobalParameters::haveChanged(device.compute(), device.context)) {
            device.launchQueuedSteps();
            device.compute().updateGlobalParamValues();
        }
        step_add(&step, {STEP_CALL, STEP_BESIDE, 0, groups, device.stockTerms(), {}, {}});
    }
    return step;
}

void Evaluations::addSum(Step &step, bool isHeld, bool isOrigin) {
    StepStage sum = stageOf(STEP_SUM_ENERGY);
    if (postponement == nullptr) {
        sum.scalar = isOrigin ? SCALAR_ORIGIN_OF_ENERGY : SCALAR_POTENTIAL_ENERGY;
        step_add(&step, sum);
        if (!isOrigin)
            step_add(&step, stageOf(STEP_SEND));
    } else if (isHeld && postponement->sequel) {
        StepStage sequel = stageOf(STEP_SEQUEL);
        sequel.sequel = *std::exchange(postponement->sequel, std::nullopt);
        step_add(&step, sequel);
        step.repeats = postponement->repeats;
    } else {
        sum.scalar = postponement->scalar;
        step_add(&step, sum);
        if (isHeld && postponement->update)
            step_add_update(&step, *std::exchange(postponement->update, std::nullopt), STEP_BESIDE,
                            SCALAR_OF_UPDATE);
    }
}

// OpenMM's finish, with one wait for the device in the place of three. Its own sum of the energy would also
// wait for every other replica.
double Evaluations::sumEnergy(bool forces, int groups, bool &valid) {
    OpenMM::ComputeContext &compute = device.compute();
    const DeviceSelector selector(compute);
    Stepper *const stepper = device.stepper();
    const bool isHeld = heldGroups.has_value(), isOrigin = isHeld && origin == Origin::Wanted;
    Step step = {};
    if (heldGroups) {
        step = startOfHeldStep();
        if (besideEnergy && !forces && !isComparing() && postponement == nullptr)
            step_add_update(&step, {besideEnergy(), nullptr, nullptr, 0, 0, nullptr, nullptr}, STEP_BESIDE,
                            SCALAR_OF_UPDATE);
        device.runtime().handOver(false);
    } else {
        compute.getBondedUtilities().computeInteractions(groups);
        device.runtime().exportResults();
    }
    addSum(step, isHeld, isOrigin);
    if (isComparing() || postponement != nullptr)
        runtime_keep_energy(device.coreRuntime());
    check(step_run(stepper, &step));

    double energy = 0;
    for (OpenMM::ComputeContext::ForcePostComputation *const each : compute.getPostComputations())
        energy += each->computeForceAndEnergy(forces, true, groups);
    if (forces)
        compute.getIntegrationUtilities().distributeForcesFromVirtualSites();
    valid = valid && compute.getForcesValid();
    if (isOrigin) {
        origin = valid ? Origin::OnDevice : Origin::Zero; // OpenMM asks again if it is not valid
        return energy;
    }
    if (postponement != nullptr)
        return energy;
    return energy + (receiveEnergy(SCALAR_POTENTIAL_ENERGY) - receiveOrigin(true));
}

void Evaluations::sendScalars() {
    Step send = {};
    step_add(&send, stageOf(STEP_SEND));
    device.call(step_run, device.stepper(), &send);
}

double Evaluations::receiveEnergy(int scalar) {
    double value = 0;
    device.call(stepper_receive, device.stepper(), scalar, &value);
    if (std::isnan(value)) // a blow-up leaves its mark in the forces, though nobody asked for them
        device.openmmForcesWillChange();
    return value;
}

double Evaluations::receiveOrigin(bool isSent) {
    if (origin != Origin::OnDevice)
        return 0;
    if (!isSent)
        sendScalars();
    return receiveEnergy(SCALAR_ORIGIN_OF_ENERGY);
}

TrialEnergy Evaluations::evaluateTrial(int groups, const Sequel *sequel, int repeats) {
    if (!device.fusion().knows_all_work)
        return {device.context.calcForcesAndEnergy(true, true, groups), false, false};
    Postponement trial(*this, SCALAR_POTENTIAL_ENERGY);
    if (sequel != nullptr)
        trial.sequel = *sequel;
    trial.repeats = repeats;
    const double onHost = device.context.calcForcesAndEnergy(true, true, groups);
    return {onHost, true, sequel != nullptr && !trial.sequel};
}

void Evaluations::runOnLatest(UpdateRequest request) {
    if (!heldGroups) {
        request.flags |= FROM_OPENMM;
        return device.run({}, request);
    }
    const DeviceSelector selector(device.compute());
    const Step step = startOfHeldStep();
    device.runtime().handOver(true);
    device.run(step, request);
    device.holdGenerator(true);
}

} // namespace fastnb
