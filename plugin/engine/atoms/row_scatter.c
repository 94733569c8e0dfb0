#include "atoms/row_scatter.h"

#include "atoms/arguments.h"

#include <string.h>

enum { BATCH_ROWS = 2048 };

// Of a ScatteredRow in transfer.cl.
static size_t row_words(const RowScatter *scatter) {
    return device_type_bytes(config_real(scatter->atoms->config, 4)) / sizeof(int) + 2;
}

static int *batch_memory(const RowScatter *scatter) {
    return (int *)scatter->pinned.data + (size_t)scatter->batch * BATCH_ROWS * row_words(scatter);
}

Status row_scatter_initialize(RowScatter *scatter, const Atoms *atoms) {
    DeviceContext *context = atoms->config->context;
    scatter->atoms = atoms;
    const size_t words = (size_t)SCATTER_BATCHES * BATCH_ROWS * row_words(scatter);
    TRY(device_pinned_allocate(context, words * sizeof(int), &scatter->pinned));
    for (int batch = 0; batch < SCATTER_BATCHES; batch++)
        TRY(device_event_create(context, false, &scatter->applied[batch]));
    return device_buffer_allocate(context, (DeviceType){DEVICE_INT32, 1}, words, &scatter->staging);
}

void row_scatter_release(RowScatter *scatter) {
    device_pinned_free(&scatter->pinned);
    device_buffer_free(&scatter->staging);
    for (int batch = 0; batch < SCATTER_BATCHES; batch++)
        device_event_destroy(scatter->applied[batch]);
    *scatter = (RowScatter){0};
}

void row_scatter_begin(RowScatter *scatter, DeviceStream *stream) {
    scatter->stream = stream;
    scatter->count = scatter->table_count = 0;
}

Status row_scatter_end(RowScatter *scatter) {
    const int count = scatter->count, batch = scatter->batch, first = batch * BATCH_ROWS;
    if (count == 0)
        return STATUS_OK;
    DeviceBuffer tables[SCATTER_TABLES] = {0};
    for (int i = 0; i < scatter->table_count; i++)
        tables[i] = *scatter->tables[i];
    TRY(device_copy_to(&scatter->staging, batch_memory(scatter),
                       (DeviceCopy){.stream = scatter->stream,
                                    .type = scatter->staging.type,
                                    .offset = (size_t)first * row_words(scatter),
                                    .count = (size_t)count * row_words(scatter),
                                    .asynchronous = true}));
    scatter->batch = (batch + 1) % SCATTER_BATCHES;
    scatter->count = scatter->table_count = 0;
    Chain now = chain_now(scatter->atoms->config, scatter->stream);
    TRY(LAUNCH(&now, scatter->atoms->scatter_rows, blocks_for((size_t)count, ATOM_BLOCK), ATOM_BLOCK,
               SCATTER_ARGUMENTS));
    TRY(device_event_record(scatter->applied[batch], scatter->stream));
    scatter->is_in_flight[batch] = true;
    return STATUS_OK;
}

// The table's number in the present batch, or in a new one if that reaches too many.
static Status number_table(RowScatter *scatter, const DeviceBuffer *table, int *number) {
    for (*number = 0; *number < scatter->table_count; ++*number)
        if (scatter->tables[*number] == table)
            return STATUS_OK;
    if (scatter->table_count == SCATTER_TABLES)
        TRY(row_scatter_end(scatter));
    *number = scatter->table_count++;
    scatter->tables[*number] = table;
    return STATUS_OK;
}

static Status stage_row(RowScatter *scatter, const DeviceBuffer *table, int index, const double row[4],
                        bool only_last) {
    int number = 0;
    TRY(number_table(scatter, table, &number));
    if (scatter->is_in_flight[scatter->batch])
        TRY(device_event_synchronize(scatter->applied[scatter->batch]));
    scatter->is_in_flight[scatter->batch] = false;
    const size_t words = row_words(scatter);
    int *staged = batch_memory(scatter) + (size_t)scatter->count * words;
    const float narrow[4] = {(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
    if (scatter->atoms->config->precision == PRECISION_DOUBLE)
        memcpy(staged, row, 4 * sizeof *row);
    else
        memcpy(staged, narrow, sizeof narrow);
    staged[words - 2] = number + (only_last ? SCATTER_TABLES : 0);
    staged[words - 1] = index;
    return ++scatter->count == BATCH_ROWS ? row_scatter_end(scatter) : STATUS_OK;
}

Status row_scatter_write(RowScatter *scatter, const DeviceBuffer *table, int index, const double row[4]) {
    return stage_row(scatter, table, index, row, false);
}

Status row_scatter_write_last(RowScatter *scatter, const DeviceBuffer *table, int index, double value) {
    return stage_row(scatter, table, index, (const double[4]){0, 0, 0, value}, true);
}
