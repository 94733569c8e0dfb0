// Stands round each of a Context's evaluations. It adds our bonded terms; and where an update is about to
// take the forces, it holds the evaluation back, so that both run as one plan. It does the same for the
// energy alone.
#pragma once

#include "openmm/gpu/gpu_runtime.h"
#include "openmm/step/bonded_terms.h"

#include <deque>

namespace fastnb {

class Evaluator {
public:
    Evaluator(StepDevice &device, BondedTerms &bonded, std::function<bool()> pairsAreOwn)
        : device(device), bonded(bonded), pairsAreOwn(std::move(pairsAreOwn)), energySum(device) {}

    // The kernel keeps `evaluator` alive.
    static OpenMM::KernelImpl *createKernel(std::shared_ptr<Evaluator> evaluator);

    // Once they are all initialized.
    void surveyForces();
    bool knowsAllForces() const { return foreignForce.empty() && pairsAreOwn(); }
    // What keeps evaluations from being held in this Context; empty for nothing.
    std::string obstacle() const;

    // Nothing but `runWith` will read the next evaluation's forces.
    void expectUpdate() { updateIsNext = true; }
    // Runs the update on the forces of the latest evaluation.
    void runWith(Stepper *stepper, UpdateRequest request);

    void openmmForcesWillChange() { openmmForcesAreClear = false; }
    long long count() const { return evaluations; }

    // If set, some evaluations of the energy run the update that it gives, which must read no forces. A query
    // goes on with the kinetic energy.
    std::function<Update *()> besideEnergy;

private:
    class Kernel;

    Total *total();
    void startEnergy(GpuRuntime &runtime, int groups);
    void startHeldEnergy(GpuRuntime &runtime);
    double finishEnergy(bool forces, int groups, bool &valid);
    bool mayHold(const GpuRuntime &runtime, bool forces, bool energy, int groups) const;
    bool beginHeld(bool forces, bool energy, int groups);
    WholeStep &remember(const WholeStep &step, unsigned &kind);
    static Status enqueueStockTerms(void *argument, DeviceStream *stream);

    StepDevice &device;
    BondedTerms &bonded;
    const std::function<bool()> pairsAreOwn;
    OnDevice<Total, total_destroy> energySum;

    std::string foreignForce;
    // Masks of the groups with terms in OpenMM's bonded kernel, and with some that need the box. That kernel
    // takes the box by value, so a graph can't hold it then.
    unsigned stockGroups = 0, periodicStockGroups = 0;

    bool updateIsNext = false, openmmForcesAreClear = false;
    long long evaluations = 0;
    std::shared_ptr<GpuRuntime> holder; // of the latest evaluation, if that is held
    unsigned heldGroups = 0;
    std::deque<WholeStep> steps; // that the runtime may have plans for
    unsigned firstKind = 1;
};

} // namespace fastnb
