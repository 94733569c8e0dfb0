// Works with the counter by which OpenMM reorders atoms on the CPU, once in 250 steps.
#pragma once

#include <openmm/common/ComputeContext.h>
#include <openmm/common/NonbondedUtilities.h>

namespace fastnb {

class ReorderClock {
public:
    explicit ReorderClock(OpenMM::ComputeContext &compute) : compute(compute) {}

    // Whether more than steps has happened since the latest evaluation. setPositions advances the counter
    // and not the step count.
    bool positionsWereSet() const { return difference() != latestDifference; }

    // Call before a reorderAtoms that comes with neither a step nor setPositions.
    void excuseCount() { latestDifference--; }

    // Whether OpenMM's next reorderAtoms will do more than count.
    static bool isDue(OpenMM::ComputeContext &compute) {
        struct Key : OpenMM::ComputeContext {
            using OpenMM::ComputeContext::forceNextReorder;
        };
        return compute.getNonbondedUtilities().getUseCutoff() &&
               (compute.getStepsSinceReorder() >= DUE_COUNT || compute.*&Key::forceNextReorder);
    }

    // The engine sorts atoms itself, so a reorder, which takes as long as a hundred steps, is rarely worth
    // it. One is let through in each long period, and in each short one if `isUseful()` says so. That follows
    // from what a checkpoint holds, so that a run from one repeats it.
    template <class IsUseful> void endEvaluation(bool mayDelay, const IsUseful &isUseful) {
        const int count = compute.getStepsSinceReorder();
        if (mayDelay && count > HELD_COUNT && !endsPeriod(LONG_PERIOD) &&
            (!endsPeriod(SHORT_PERIOD) || (count >= DUE_COUNT && !isUseful())))
            compute.setStepsSinceReorder(HELD_COUNT);
        latestDifference = difference();
    }

private:
    static constexpr int SHORT_PERIOD = 5000, LONG_PERIOD = 50000, DUE_COUNT = 250, HELD_COUNT = 100;

    bool endsPeriod(int period) const { return compute.getStepCount() % period >= period - DUE_COUNT; }
    long long difference() const { return compute.getStepCount() - compute.getStepsSinceReorder(); }

    OpenMM::ComputeContext &compute;
    long long latestDifference = 0;
};

} // namespace fastnb
