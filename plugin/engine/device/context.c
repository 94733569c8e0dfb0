#include "base/memory.h"
#include "device/backend.h"

#include <stdlib.h>

// Takes over `opened`, and releases it on failure.
static Status context_finish(DeviceContext opened, DeviceContext **context) {
    Status status = opened.backend->context_describe(&opened);
    if (status == STATUS_OK)
        status = memory_allocate(context, 1, sizeof opened);
    if (status == STATUS_OK)
        **context = opened;
    else if (opened.owned)
        opened.backend->context_destroy(&opened);
    return status;
}

Status device_context_create(const DeviceBackend *backend, int device_index, DeviceContext **context) {
    *context = NULL;
    DeviceContext opened = {.backend = backend, .owned = true};
    TRY(backend->context_create(&opened, device_index));
    return context_finish(opened, context);
}

Status device_context_adopt(const DeviceBackend *backend, DeviceHandle native_context,
                            DeviceHandle native_device, DeviceContext **context) {
    *context = NULL;
    if (!native_context)
        return status_fail(STATUS_INVALID, "can't adopt a null device context");
    return context_finish(
        (DeviceContext){.backend = backend, .native = native_context, .device = native_device}, context);
}

void device_context_destroy(DeviceContext *context) {
    if (context && context->owned)
        context->backend->context_destroy(context);
    free(context);
}

const DeviceInfo *device_info(const DeviceContext *context) {
    return &context->info;
}

const char *device_toolchain(const DeviceContext *context) {
    return context->toolchain;
}

size_t device_allocated_bytes(const DeviceContext *context) {
    return context->allocated_bytes;
}

void device_defer(DeviceContext *context, DeviceWork *work, void *argument) {
    context->deferred = work;
    context->deferred_argument = argument;
}

Status device_run_deferred(DeviceContext *context) {
    DeviceWork *work = context->deferred;
    const Status earlier = context->unreported;
    context->deferred = NULL;
    context->unreported = STATUS_OK;
    if (work)
        TRY(work(context->deferred_argument));
    return earlier == STATUS_OK ? STATUS_OK : status_fail(earlier, "earlier steps could not be launched");
}

void run_deferred_unreported(DeviceContext *context) {
    context->unreported = device_run_deferred(context);
}
