// Takes the model's changes and the host's order of atoms to the device, just before they are needed.
#pragma once

#include "engine/parts.h"

// What fails to arrive stays here, so that no evaluation runs on stale parameters.
typedef struct Courier {
    IndexSet particles, exceptions;
    bool everything, table, cores;
    bool is_misplaced; // the host has swapped molecules
    bool may_differ;   // swapped molecules may have different parameters
    Request selection; // that the cores were written for
} Courier;

// What the rest of the engine has to do about a delivery.
typedef struct Consequences {
    bool new_list, new_graphs;
} Consequences;

// `courier` starts zeroed, and is released whether or not this succeeds.
Status courier_initialize(Courier *courier, const Model *model);
void courier_release(Courier *courier);

void courier_take_change(Courier *courier, const Model *model);

bool courier_has_news(const Courier *courier, const Request *request);
// A few changes cost a few rows, in order on `stream`, and don't wait for the device. Sets the consequences
// after a failure too.
Status courier_deliver(Courier *courier, Parts *parts, DeviceStream *stream, const Request *request,
                       Consequences *consequences);
