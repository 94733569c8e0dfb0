// OpenMM's minimizer and some of its forces end their work on other queues by returning to a Context's
// default one. There is no call that sets it.
#pragma once

#include <openmm/common/ComputeContext.h>

#include <utility>

namespace fastnb {

// Also makes it the current one. Returns the earlier default.
inline OpenMM::ComputeQueue exchangeDefaultQueue(OpenMM::ComputeContext &compute,
                                                 OpenMM::ComputeQueue queue) {
    struct Key : OpenMM::ComputeContext {
        using OpenMM::ComputeContext::defaultQueue;
    };
    OpenMM::ComputeQueue earlier = std::exchange(compute.*&Key::defaultQueue, std::move(queue));
    compute.restoreDefaultQueue();
    return earlier;
}

} // namespace fastnb
