// Works with the counter by which OpenMM reorders atoms on the CPU, once in 250 steps.
#pragma once

#include <openmm/common/ComputeContext.h>

namespace fastnb {

class ReorderClock {
public:
    ReorderClock(OpenMM::ComputeContext &compute, bool mayDelay) : compute(compute), mayDelay(mayDelay) {}

    // Whether more than steps has happened since the latest evaluation. setPositions advances the counter
    // and not the step count.
    bool positionsWereSet() const { return difference() != latestDifference; }

    // The engine sorts atoms itself, and needs OpenMM's reorder only to wrap molecules now and then. When
    // one is let through follows from the step count, so that a run from a checkpoint repeats it.
    void endEvaluation() {
        if (mayDelay && compute.getStepCount() % PERIOD < PERIOD - OPEN_STEPS &&
            compute.getStepsSinceReorder() > HELD_COUNT)
            compute.setStepsSinceReorder(HELD_COUNT);
        latestDifference = difference();
    }

private:
    static constexpr int PERIOD = 5000, OPEN_STEPS = 250, HELD_COUNT = 100;

    long long difference() const { return compute.getStepCount() - compute.getStepsSinceReorder(); }

    OpenMM::ComputeContext &compute;
    const bool mayDelay;
    long long latestDifference = 0;
};

} // namespace fastnb
