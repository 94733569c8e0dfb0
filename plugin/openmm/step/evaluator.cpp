#include "openmm/step/evaluator.h"

#include "openmm/compat/force_name.h"
#include "openmm/compat/last_impl.h"

#include <openmm/common/BondedUtilities.h>
#include <openmm/common/IntegrationUtilities.h>

#include <algorithm>
#include <utility>

using OpenMM::ContextImpl;
using OpenMM::ContextSelector;

namespace fastnb {
namespace {

constexpr size_t MOST_KINDS = 64;

bool isPairForce(OpenMM::ForceImpl &impl) {
    const std::vector<std::string> names = impl.getKernelNames();
    return names == std::vector{OpenMM::CalcNonbondedForceKernel::Name()} ||
           names == std::vector{OpenMM::CalcCustomNonbondedForceKernel::Name()};
}

bool isEmpty(const OpenMM::Force &force) {
    const auto *const bonds = dynamic_cast<const OpenMM::CustomBondForce *>(&force);
    return bonds != nullptr && bonds->getNumBonds() == 0;
}

bool areSame(const WholeStep &a, const WholeStep &b) {
    return a.request.update == b.request.update && a.request.flags == b.request.flags &&
           a.request.noise_offset == b.request.noise_offset &&
           a.request.kept.native == b.request.kept.native && a.force_groups == b.force_groups &&
           a.noise == b.noise && a.total == b.total;
}

} // namespace

class Evaluator::Kernel : public OpenMM::CalcForcesAndEnergyKernel {
public:
    explicit Kernel(std::shared_ptr<Evaluator> evaluator)
        : CalcForcesAndEnergyKernel(Name(), evaluator->device.context.getPlatform()),
          self(std::move(evaluator)), stock(self->device.createStock<CalcForcesAndEnergyKernel>()) {}

    void initialize(const OpenMM::System &system) override { stock->initialize(system); }

    void beginComputation(ContextImpl &context, bool forces, bool energy, int groups) override {
        self->device.holdGenerator(false);
        self->evaluations++;
        if (!self->beginHeld(forces, energy, groups))
            beginStock(context, forces, energy, groups);
    }

    double finishComputation(ContextImpl &context, bool forces, bool energy, int groups,
                             bool &valid) override {
        if (self->holder && self->holder->holdsTerms() && forces)
            return 0;
        const double total = finish(context, forces, energy, groups, valid);
        self->device.holdGenerator(true);
        return total;
    }

private:
    double finish(ContextImpl &context, bool forces, bool energy, int groups, bool &valid) {
        const std::shared_ptr<GpuRuntime> holder = std::exchange(self->holder, nullptr);
        if (holder && holder->holdsTerms()) {
            self->startHeldEnergy(*holder);
            return self->finishEnergy(forces, groups, valid);
        }
        if (holder) // no pair force is in these groups, and nothing has run yet
            beginStock(context, forces, energy, groups);
        if (Bonded *const terms = forces || energy ? self->bonded.in(unsigned(groups)) : nullptr)
            self->device.call(bonded_evaluate, terms, unsigned(groups), forces, energy);
        const auto runtime =
            energy && self->knowsAllForces() ? GpuRuntime::soleOf(self->device.compute()) : nullptr;
        if (!runtime)
            return stock->finishComputation(context, forces, energy, groups, valid);
        self->startEnergy(*runtime, groups);
        return self->finishEnergy(forces, groups, valid);
    }

    void beginStock(ContextImpl &context, bool forces, bool energy, int groups) {
        self->openmmForcesAreClear = false;
        stock->beginComputation(context, forces, energy, groups);
    }

    const std::shared_ptr<Evaluator> self;
    const std::unique_ptr<CalcForcesAndEnergyKernel> stock;
};

OpenMM::KernelImpl *Evaluator::createKernel(std::shared_ptr<Evaluator> evaluator) {
    return new Kernel(std::move(evaluator));
}

void Evaluator::surveyForces() {
    for (OpenMM::ForceImpl *const impl : device.context.getForceImpls()) {
        const unsigned habits = habitsOf(*impl);
        if (dynamic_cast<LastImpl *>(impl) != nullptr || (habits & HAS_NO_TERMS) != 0 || isPairForce(*impl))
            continue;
        const OpenMM::Force &force = impl->getOwner();
        const auto assigned = device.assignments.find(&force);
        if ((habits & IN_STOCK_BONDED) == 0)
            foreignForce = nameOf(force);
        else if (!isEmpty(force) &&
                 (assigned == device.assignments.end() || assigned->second.route == Route::Stock)) {
            stockGroups |= 1U << force.getForceGroup();
            periodicStockGroups |= force.usesPeriodicBoundaryConditions() ? 1U << force.getForceGroup() : 0;
        }
    }
}

std::string Evaluator::obstacle() const {
    if (!foreignForce.empty())
        return foreignForce + " launches work of its own";
    if (!pairsAreOwn())
        return "no pair force, or not every one, runs on fastnb";
    return device.platform.repeatability == REPEATS_ALWAYS ? "DeterministicForces is set" : "";
}

Total *Evaluator::total() {
    if (energySum.get() == nullptr) {
        const DeviceBuffer energies = device.openmmBuffers().energy;
        energySum.create(total_create, device.config(), &energies);
    }
    return energySum.get();
}

void Evaluator::startEnergy(GpuRuntime &runtime, int groups) {
    const ContextSelector selector(device.compute());
    device.compute().getBondedUtilities().computeInteractions(groups);
    runtime.exportResults();
    check(total_start(total()));
}

void Evaluator::startHeldEnergy(GpuRuntime &runtime) {
    const ContextSelector selector(device.compute());
    WholeStep step = {};
    step.request.update = besideEnergy ? besideEnergy() : nullptr;
    step.bonded = bonded.in(heldGroups);
    step.force_groups = heldGroups;
    step.total = total();
    step.openmm_energy = device.openmmBuffers().energy;
    if ((heldGroups & stockGroups) != 0) {
        device.compute().updateGlobalParamValues();
        step.stock_terms = {enqueueStockTerms, this};
    }
    openmmForcesAreClear = false;
    unsigned kind = 0;
    WholeStep &lasting = remember(step, kind);
    check(whole_step_run_energy(&lasting, kind, runtime.launchHeld()));
}

// OpenMM's finish, with one wait for the device in the place of three. Its own sum of the energy would also
// wait for every other replica.
double Evaluator::finishEnergy(bool forces, int groups, bool &valid) {
    OpenMM::ComputeContext &compute = device.compute();
    const ContextSelector selector(compute);
    double energy = 0, sum = 0;
    for (OpenMM::ComputeContext::ForcePostComputation *const each : compute.getPostComputations())
        energy += each->computeForceAndEnergy(forces, true, groups);
    if (forces)
        compute.getIntegrationUtilities().distributeForcesFromVirtualSites();
    check(total_receive(energySum.get(), &sum));
    valid = valid && compute.getForcesValid();
    return energy + sum;
}

bool Evaluator::mayHold(const GpuRuntime &runtime, bool forces, bool energy, int groups) const {
    if (forces)
        return !energy && runtime.isReadyToStep();
    return energy && runtime.isReadyToQuery() && (unsigned(groups) & periodicStockGroups) == 0 &&
           device.compute().getEnergyParamDerivNames().empty();
}

// Stock's beginning clears buffers that nothing will read, and prepares work that no force has.
bool Evaluator::beginHeld(bool forces, bool energy, int groups) {
    holder = nullptr;
    if (std::exchange(updateIsNext, false) != forces || !knowsAllForces())
        return false;
    OpenMM::ComputeContext &compute = device.compute();
    auto runtime = GpuRuntime::soleOf(compute);
    if (!runtime || !mayHold(*runtime, forces, energy, groups))
        return false;
    holder = std::move(runtime);
    heldGroups = unsigned(groups);
    compute.setForcesValid(true);
    compute.setComputeForceCount(compute.getComputeForceCount() + 1);
    holder->holdLaunch();
    return true;
}

Status Evaluator::enqueueStockTerms(void *argument, DeviceStream *stream) {
    const Evaluator &self = *static_cast<Evaluator *>(argument);
    return self.device.enqueueStockBonded(self.heldGroups, stream);
}

WholeStep &Evaluator::remember(const WholeStep &step, unsigned &kind) {
    auto found = std::find_if(steps.begin(), steps.end(),
                              [&](const WholeStep &known) { return areSame(known, step); });
    if (found == steps.end()) {
        if (steps.size() == MOST_KINDS) {
            firstKind += MOST_KINDS;
            steps.clear();
        }
        found = steps.insert(steps.end(), step);
    }
    kind = firstKind + unsigned(found - steps.begin());
    return *found;
}

void Evaluator::runWith(Stepper *stepper, UpdateRequest request) {
    const std::shared_ptr<GpuRuntime> runtime = std::exchange(holder, nullptr);
    if (!runtime) {
        request.flags |= FROM_OPENMM;
        return device.call(update_run, &request);
    }
    OpenMM::ComputeContext &compute = device.compute();
    const ContextSelector selector(compute);
    WholeStep step = {};
    step.stepper = stepper;
    step.request = request;
    step.bonded = bonded.in(heldGroups);
    step.force_groups = heldGroups;
    step.noise = stepper->openmm.noise.native;
    const bool hasStockTerms = (heldGroups & stockGroups) != 0;
    const bool usesOpenMMForces = hasStockTerms || whole_step_uses_openmm_forces(step.bonded);
    step.request.flags |= FROM_ENGINE | (usesOpenMMForces ? FROM_OPENMM : 0);
    if (usesOpenMMForces && !std::exchange(openmmForcesAreClear, false))
        compute.clearBuffer(compute.getLongForceBuffer());
    if (hasStockTerms)
        compute.updateGlobalParamValues();
    if ((heldGroups & periodicStockGroups) != 0)
        compute.getBondedUtilities().computeInteractions(int(heldGroups));
    else if (hasStockTerms)
        step.stock_terms = {enqueueStockTerms, this};
    unsigned kind = 0;
    WholeStep &lasting = remember(step, kind);
    check(whole_step_run(&lasting, kind, runtime->releaseHeld()));
    openmmForcesAreClear = openmmForcesAreClear || usesOpenMMForces;
    device.holdGenerator(true);
}

} // namespace fastnb
