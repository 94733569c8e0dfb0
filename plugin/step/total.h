// Sums a buffer of `mixed` on the host's stream.
#pragma once

#include "kernel/config.h"

typedef struct Total Total;

Status total_create(const KernelConfig *config, const DeviceBuffer *values, Total **total);
void total_destroy(Total *total);

// Only the second waits.
Status total_start(Total *total);
Status total_receive(Total *total, double *sum);
