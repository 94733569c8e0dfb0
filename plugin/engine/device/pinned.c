#include "base/memory.h"
#include "device/backend.h"
#include "device/checks.h"

#include <stdlib.h>
#include <string.h>

struct PinnedRange {
    PinnedRange *next;
    uintptr_t start;
    size_t bytes;
};

static Status take_memory(DevicePinned *pinned) {
    if (memory_should_fail())
        return status_fail(STATUS_NO_MEMORY, "out of pinned memory for %zu bytes", pinned->bytes);
    const Status status = pinned->context->backend->pinned_allocate(pinned);
    if (status == STATUS_OK)
        memset(pinned->data, 0, pinned->bytes);
    if (status == STATUS_NO_MEMORY)
        return status_fail(status, "out of pinned memory for %zu bytes: %s", pinned->bytes, status_message());
    return status;
}

Status device_pinned_allocate(DeviceContext *context, size_t bytes, DevicePinned *pinned) {
    *pinned = (DevicePinned){0};
    if (bytes == 0)
        return STATUS_OK;
    PinnedRange *range = NULL;
    TRY(ALLOCATE(range, 1));
    DevicePinned made = {.context = context, .bytes = bytes};
    const Status status = take_memory(&made);
    if (status != STATUS_OK) {
        free(range);
        return status;
    }
    *range = (PinnedRange){.next = context->pinned_ranges, .start = (uintptr_t)made.data, .bytes = bytes};
    context->pinned_ranges = range;
    *pinned = made;
    return STATUS_OK;
}

void device_pinned_free(DevicePinned *pinned) {
    if (!pinned || !pinned->data)
        return;
    run_deferred_unreported(pinned->context);
    PinnedRange **link = &pinned->context->pinned_ranges;
    while ((*link)->start != (uintptr_t)pinned->data)
        link = &(*link)->next;
    PinnedRange *range = *link;
    *link = range->next;
    free(range);
    pinned->context->backend->pinned_free(pinned);
    *pinned = (DevicePinned){0};
}

DeviceBuffer device_pinned_map(const DevicePinned *pinned, DeviceType type) {
    const size_t size = pinned->bytes / device_type_bytes(type);
    return pinned->context->info.maps_pinned
               ? device_buffer_borrow(pinned->context, type, size, pinned->native)
               : (DeviceBuffer){0};
}

bool pinned_contains(const DeviceContext *context, const void *host, size_t bytes) {
    for (const PinnedRange *range = context->pinned_ranges; range; range = range->next) {
        const uintptr_t offset = (uintptr_t)host - range->start; // wraps to a huge value below the start
        if (offset <= range->bytes && bytes <= range->bytes - offset)
            return true;
    }
    return false;
}
