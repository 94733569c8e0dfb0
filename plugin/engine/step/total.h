// Sums a buffer of `mixed` on OpenMM's stream.
#pragma once

#include "kernel/config.h"

typedef struct Total Total;

Status total_create(const KernelConfig *config, const DeviceBuffer *values, Total **total);
void total_destroy(Total *total);

// The two parts of total_start, for a plan.
Status total_add(Total *total, Chain *chain);
Status total_send(Total *total, DeviceStream *stream);

// Only the second waits.
Status total_start(Total *total);
Status total_receive(Total *total, double *sum);
