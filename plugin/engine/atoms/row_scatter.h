// Writes scattered rows of four reals to the device, without waiting for it.
#pragma once

#include "atoms/atoms.h"

enum { SCATTER_BATCHES = 8 };

// A batch of rows goes through pinned memory to a staging buffer, from which a kernel puts each in its place.
typedef struct RowScatter {
    const Atoms *atoms;
    DevicePinned pinned;
    DeviceBuffer staging;
    DeviceEvent *applied[SCATTER_BATCHES];
    bool is_in_flight[SCATTER_BATCHES];
    DeviceStream *stream;
    const DeviceBuffer *tables[SCATTER_TABLES]; // of the present batch
    int batch, count, table_count;
} RowScatter;

// `scatter` starts zeroed, and is released whether or not this succeeds.
Status row_scatter_initialize(RowScatter *scatter, const Atoms *atoms);
void row_scatter_release(RowScatter *scatter);

// Rows land in order on `stream` by row_scatter_end. No two of them may have the same place.
void row_scatter_begin(RowScatter *scatter, DeviceStream *stream);
Status row_scatter_write(RowScatter *scatter, const DeviceBuffer *table, int index, const double row[4]);
// Only the row's fourth number.
Status row_scatter_write_last(RowScatter *scatter, const DeviceBuffer *table, int index, double value);
Status row_scatter_end(RowScatter *scatter);
