// Writes scattered rows of four reals to the device, without waiting for it.
#pragma once

#include "atoms/layout.h"
#include "atoms/target.h"

enum { PATCH_BATCHES = 8 };

// A batch of rows goes through pinned memory to a staging buffer, from which a kernel puts each in its place.
typedef struct Patcher {
    const Target *target;
    DeviceKernel *kernel;
    const DeviceBuffer *tables[PATCH_TABLES]; // each owner names its own
    DevicePinned pinned;
    DeviceBuffer staging;
    DeviceEvent *applied[PATCH_BATCHES];
    bool is_in_flight[PATCH_BATCHES];
    DeviceStream *stream;
    int batch, count;
} Patcher;

// `patcher` starts zeroed, and is released whether or not this succeeds.
Status patcher_initialize(Patcher *patcher, const Target *target);
void patcher_release(Patcher *patcher);

// Rows land in order on `stream` by patcher_end. No two of them may have the same place.
void patcher_begin(Patcher *patcher, DeviceStream *stream);
Status patcher_write(Patcher *patcher, PatchTable table, int index, const double row[4]);
Status patcher_end(Patcher *patcher);
