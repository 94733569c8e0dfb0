// Sums a buffer of `mixed` on the host's stream, and waits for nothing but that stream.
#pragma once

#include "kernel/config.h"

typedef struct Total Total;

Status total_create(const KernelConfig *config, const DeviceBuffer *values, Total **total);
void total_destroy(Total *total);

Status total_download(Total *total, double *sum);

// Of a buffer that is short enough for the host to sum. `arrived` has room for as many doubles.
Status download_sum(const DeviceBuffer *partial_sums, DeviceStream *stream, const DevicePinned *arrived,
                    double *sum);
