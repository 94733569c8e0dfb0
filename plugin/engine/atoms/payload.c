#include "atoms/payload.h"

#include "atoms/arguments.h"

static bool leads(const Payload *payload) {
    return payload->atoms->leading_rows == &payload->rows;
}

static void free_sorted(Payload *payload) {
    device_buffer_free(&payload->sorted);
    device_buffer_free(&payload->carried);
}

Status payload_initialize(Payload *payload, Atoms *atoms) {
    payload->atoms = atoms;
    return config_allocate(atoms->config, config_real(atoms->config, 4), (size_t)atoms->count,
                           &payload->rows);
}

void payload_release(Payload *payload) {
    if (payload->atoms && leads(payload))
        payload->atoms->leading_rows = NULL;
    else
        free_sorted(payload);
    device_buffer_free(&payload->rows);
    *payload = (Payload){0};
}

Status payload_refit(Payload *payload) {
    Atoms *atoms = payload->atoms;
    if (!atoms->leading_rows) {
        free_sorted(payload);
        atoms->leading_rows = &payload->rows;
        payload->sorted = atoms->sorted;
        payload->carried = atoms->carried;
    }
    if (payload->carried.size > 0)
        return STATUS_OK;
    TRY(config_allocate(atoms->config, atoms->sorted.type, atoms->sorted.size, &payload->sorted));
    return config_allocate(atoms->config, atoms->carried.type, atoms->carried.size, &payload->carried);
}

Status payload_add_stage(const Payload *payload, Chain *chain) {
    const Atoms *atoms = payload->atoms;
    return leads(payload) ? STATUS_OK
                          : LAUNCH(chain, atoms->carry_payload, atoms_slot_blocks(atoms), ATOM_BLOCK,
                                   CARRY_PAYLOAD_ARGUMENTS);
}

Status payload_lend_weights(const Payload *payload, Chain *chain) {
    const Atoms *atoms = payload->atoms;
    return LAUNCH(chain, atoms->lend_weights, blocks_for((size_t)atoms->count, ATOM_BLOCK), ATOM_BLOCK,
                  LEND_WEIGHTS_ARGUMENTS);
}
