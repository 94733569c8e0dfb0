// Brings the kernels' state to the host without stalling the device.
#pragma once

#include "atoms/atoms.h"

typedef struct StateReadback {
    const Atoms *atoms;
    const uint32_t *state; // the latest that has arrived
    DevicePinned pinned;   // for the one on its way, and then for that
    DeviceEvent *arrived;
    bool is_pending;
    int evaluations; // since the latest copy
} StateReadback;

// `readback` starts zeroed, and is released whether or not this succeeds.
Status state_readback_initialize(StateReadback *readback, const Atoms *atoms);
void state_readback_release(StateReadback *readback);

// Call after `evaluations` has grown, with all of them launched. Now and then the state of an earlier one is
// new. It blocks only a host that is many evaluations ahead, so the device keeps its work.
Status state_readback_poll(StateReadback *readback, bool *is_new);

// Waits for the present state.
Status state_readback_now(StateReadback *readback);
