#include "atoms/patcher.h"

#include <string.h>

enum { BATCH_ROWS = 2048 };

// Of a Patch in transfer.cl.
static size_t row_words(const Patcher *patcher) {
    return device_type_bytes(target_real(patcher->target, 4)) / sizeof(int) + 2;
}

static int *batch_memory(const Patcher *patcher) {
    return (int *)patcher->pinned.data + (size_t)patcher->batch * BATCH_ROWS * row_words(patcher);
}

Status patcher_initialize(Patcher *patcher, const Target *target) {
    static const DeviceBuffer ABSENT;
    patcher->target = target;
    for (int table = 0; table < PATCH_TABLES; table++)
        patcher->tables[table] = &ABSENT;
    const size_t words = (size_t)PATCH_BATCHES * BATCH_ROWS * row_words(patcher);
    TRY(device_pinned_allocate(target->context, words * sizeof(int), &patcher->pinned));
    for (int batch = 0; batch < PATCH_BATCHES; batch++)
        TRY(device_event_create(target->context, false, &patcher->applied[batch]));
    return device_buffer_allocate(target->context, (DeviceType){DEVICE_INT32, 1}, words, &patcher->staging);
}

void patcher_release(Patcher *patcher) {
    device_pinned_free(&patcher->pinned);
    device_buffer_free(&patcher->staging);
    for (int batch = 0; batch < PATCH_BATCHES; batch++)
        device_event_destroy(patcher->applied[batch]);
    *patcher = (Patcher){0};
}

void patcher_begin(Patcher *patcher, DeviceStream *stream) {
    patcher->stream = stream;
    patcher->count = 0;
}

Status patcher_end(Patcher *patcher) {
    const int count = patcher->count, batch = patcher->batch, first = batch * BATCH_ROWS;
    if (count == 0)
        return STATUS_OK;
    const DeviceBuffer *const *tables = patcher->tables;
    TRY(device_copy_to(&patcher->staging, batch_memory(patcher),
                       (DeviceCopy){.stream = patcher->stream,
                                    .type = patcher->staging.type,
                                    .offset = (size_t)first * row_words(patcher),
                                    .count = (size_t)count * row_words(patcher),
                                    .asynchronous = true}));
    patcher->batch = (batch + 1) % PATCH_BATCHES;
    patcher->count = 0;
    TRY(DEVICE_LAUNCH(patcher->kernel, patcher->stream, groups_for((size_t)count, ATOM_GROUP), ATOM_GROUP,
                      DEVICE_VALUE(first), DEVICE_VALUE(count), DEVICE_BUFFER(patcher->staging),
                      DEVICE_BUFFER(*tables[PATCH_PARAMETERS]), DEVICE_BUFFER(*tables[PATCH_EXCEPTIONS]),
                      DEVICE_BUFFER(*tables[PATCH_SITES]), DEVICE_BUFFER(*tables[PATCH_PERTURBED]),
                      DEVICE_BUFFER(*tables[PATCH_HOST_CHARGES])));
    TRY(device_event_record(patcher->applied[batch], patcher->stream));
    patcher->is_in_flight[batch] = true;
    return STATUS_OK;
}

Status patcher_write(Patcher *patcher, PatchTable table, int index, const double row[4]) {
    if (patcher->is_in_flight[patcher->batch])
        TRY(device_event_synchronize(patcher->applied[patcher->batch]));
    patcher->is_in_flight[patcher->batch] = false;
    const size_t words = row_words(patcher);
    int *patch = batch_memory(patcher) + (size_t)patcher->count * words;
    const float narrow[4] = {(float)row[0], (float)row[1], (float)row[2], (float)row[3]};
    if (patcher->target->precision == PRECISION_DOUBLE)
        memcpy(patch, row, 4 * sizeof *row);
    else
        memcpy(patch, narrow, sizeof narrow);
    patch[words - 2] = (int)table;
    patch[words - 1] = index;
    return ++patcher->count == BATCH_ROWS ? patcher_end(patcher) : STATUS_OK;
}
