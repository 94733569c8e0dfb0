// A few numbers of a force's for each atom, which travel with the positions into sorted order.
//
// A row has four reals. The first, the atom's weight, rides in the fourth component of its sorted position;
// the next two are carried beside it; and the last stays behind. Within a cluster, the sort puts first the
// atoms whose third number has any bit set, so -0 marks an atom without giving it a value.
//
// One payload leads: the import copies it at no extra cost. Any other takes a stage of its own.
#pragma once

#include "atoms/atoms.h"

typedef struct Payload {
    Atoms *atoms;
    DeviceBuffer rows;            // by atom
    DeviceBuffer sorted, carried; // by slot
} Payload;

// `payload` starts zeroed, and is released whether or not this succeeds.
Status payload_initialize(Payload *payload, Atoms *atoms);
void payload_release(Payload *payload);

// Takes the lead if that is free, or else buffers of its own. The device must be idle.
Status payload_refit(Payload *payload);
// Follows the sort.
Status payload_add_stage(const Payload *payload, Chain *chain);

// Writes the weights to the fourth component of OpenMM's positions.
Status payload_lend_weights(const Payload *payload, Chain *chain);
