#include "device/backend.h"
#include "device/checks.h"

static Status record_if_asked(DeviceEvent *event, DeviceStream *stream) {
    return event && stream ? device_event_record(event, stream) : STATUS_OK;
}

static Status check_copy(const DeviceBuffer *buffer, const void *host, const DeviceCopy *copy) {
    TRY(buffer_check_range(buffer, copy->offset, copy->count, "copy"));
    TRY(device_buffer_check(buffer, copy->type, 0));
    if (!copy->stream)
        return status_fail(STATUS_INVALID, "a copy needs a stream");
    if (!host)
        return status_fail(STATUS_INVALID, "a copy of %zu elements has no host memory", copy->count);
    if (copy->asynchronous &&
        !pinned_contains(copy->stream->context, host, copy->count * device_type_bytes(copy->type)))
        return status_fail(STATUS_INVALID, "an asynchronous copy needs pinned host memory");
    return STATUS_OK;
}

static Status begin_copy(const DeviceBuffer *buffer, const void *host, const DeviceCopy *copy) {
    if (copy->count > 0) {
        TRY(check_copy(buffer, host, copy));
        TRY(device_run_deferred(copy->stream->context));
    }
    return record_if_asked(copy->started, copy->stream);
}

static Status end_copy(const DeviceCopy *copy) {
    const Status status = record_if_asked(copy->finished, copy->stream);
    // Even if that failed: the caller is about to reuse the host memory.
    if (copy->count > 0 && !copy->asynchronous)
        TRY(device_stream_synchronize(copy->stream));
    return status;
}

Status device_copy_to(const DeviceBuffer *buffer, const void *host, DeviceCopy copy) {
    TRY(begin_copy(buffer, host, &copy));
    const size_t element_bytes = device_type_bytes(copy.type);
    if (copy.count > 0)
        TRY(copy.stream->context->backend->copy_to(copy.stream, buffer->native, copy.offset * element_bytes,
                                                   copy.count * element_bytes, host));
    return end_copy(&copy);
}

Status device_copy_from(const DeviceBuffer *buffer, void *host, DeviceCopy copy) {
    TRY(begin_copy(buffer, host, &copy));
    const size_t element_bytes = device_type_bytes(copy.type);
    if (copy.count > 0)
        TRY(copy.stream->context->backend->copy_from(copy.stream, buffer->native, copy.offset * element_bytes,
                                                     copy.count * element_bytes, host));
    return end_copy(&copy);
}
