#include "runtime/state_readback.h"

#include <string.h>

enum { INTERVAL = 32 };

Status state_readback_initialize(StateReadback *readback, const Atoms *atoms) {
    readback->atoms = atoms;
    return device_event_create(atoms->config->context, false, &readback->arrived);
}

void state_readback_release(StateReadback *readback) {
    device_pinned_free(&readback->pinned);
    device_event_destroy(readback->arrived);
    *readback = (StateReadback){0};
}

static size_t state_bytes(const StateReadback *readback) {
    return readback->atoms->state.size * sizeof(uint32_t);
}

// The state grows only while no copy is pending.
static Status send(StateReadback *readback) {
    const KernelConfig *config = readback->atoms->config;
    if (readback->pinned.bytes < 2 * state_bytes(readback)) {
        device_pinned_free(&readback->pinned);
        TRY(device_pinned_allocate(config->context, 2 * state_bytes(readback), &readback->pinned));
    }
    readback->evaluations = 0;
    TRY(atoms_send_state(readback->atoms, &readback->pinned));
    TRY(device_event_record(readback->arrived, config->stream));
    readback->is_pending = true;
    return STATUS_OK;
}

static Status receive(StateReadback *readback) {
    readback->is_pending = false;
    TRY(device_event_synchronize(readback->arrived));
    char *arrived = readback->pinned.data;
    readback->state = memcpy(arrived + state_bytes(readback), arrived, state_bytes(readback));
    return STATUS_OK;
}

Status state_readback_poll(StateReadback *readback, bool *is_new) {
    *is_new = false;
    if (readback->evaluations < INTERVAL)
        return STATUS_OK;
    *is_new = readback->is_pending;
    if (*is_new)
        TRY(receive(readback));
    return send(readback);
}

Status state_readback_now(StateReadback *readback) {
    TRY(send(readback));
    return receive(readback);
}
