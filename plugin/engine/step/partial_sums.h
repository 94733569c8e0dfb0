// A sum for each block of a kernel, which the host adds up.
#pragma once

#include "kernel/config.h"

typedef struct PartialSums {
    const KernelConfig *config;
    DeviceBuffer buffer;
    DevicePinned arrived;
} PartialSums;

// `sums` starts zeroed, and is released whether or not this succeeds.
Status partial_sums_initialize(PartialSums *sums, const KernelConfig *config, size_t blocks);
void partial_sums_release(PartialSums *sums);

// After the kernel, on its stream.
Status partial_sums_send(const PartialSums *sums, DeviceStream *stream);
// Waits for OpenMM's stream, which must follow that one, and for nothing else.
Status partial_sums_receive(const PartialSums *sums, double *total);
