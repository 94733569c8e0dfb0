#include "base/memory.h"
#include "device/backend.h"
#include "device/checks.h"

static const struct {
    const char *name;
    size_t bytes;
} SCALARS[] = {
    [DEVICE_INT32] = {"int32", 4}, [DEVICE_UINT32] = {"uint32", 4}, [DEVICE_INT64] = {"int64", 8},
    [DEVICE_FLOAT] = {"float", 4}, [DEVICE_DOUBLE] = {"double", 8},
};

static bool type_is_valid(DeviceType type) {
    return (size_t)type.scalar < sizeof SCALARS / sizeof *SCALARS && type.width > 0;
}

static const char *scalar_name(DeviceType type) {
    return type_is_valid(type) ? SCALARS[type.scalar].name : "no type";
}

size_t device_type_bytes(DeviceType type) {
    return type_is_valid(type) ? SCALARS[type.scalar].bytes * (size_t)type.width : 0;
}

static Status take_memory(DeviceContext *context, size_t bytes, DeviceHandle *native) {
    if (memory_should_fail())
        return status_fail(STATUS_NO_MEMORY, "out of device memory for %zu bytes", bytes);
    const Status status = context->backend->buffer_allocate(context, bytes, native);
    if (status == STATUS_NO_MEMORY)
        return status_fail(status, "out of device memory for %zu bytes: %s", bytes, status_message());
    if (status == STATUS_OK)
        context->allocated_bytes += bytes;
    return status;
}

// `spare` more elements are taken as far as the device's largest buffer allows.
static Status allocate(DeviceContext *context, DeviceType type, size_t size, size_t spare,
                       DeviceBuffer *buffer) {
    *buffer = (DeviceBuffer){0};
    const size_t element_bytes = device_type_bytes(type);
    if (element_bytes == 0)
        return status_fail(STATUS_INVALID, "invalid element type: scalar %d, width %d", (int)type.scalar,
                           type.width);
    const size_t most = context->info.max_buffer_bytes / element_bytes;
    if (size > most)
        return status_fail(STATUS_NO_MEMORY,
                           "out of device memory for %zu elements of %zu bytes: a buffer on %s holds at most "
                           "%zu bytes",
                           size, element_bytes, context->info.name, context->info.max_buffer_bytes);
    const size_t capacity = spare < most - size ? size + spare : most;
    DeviceHandle native = 0;
    if (capacity > 0)
        TRY(take_memory(context, capacity * element_bytes, &native));
    *buffer = (DeviceBuffer){
        .context = context, .native = native, .type = type, .size = size, .capacity = capacity};
    return STATUS_OK;
}

Status device_buffer_allocate(DeviceContext *context, DeviceType type, size_t size, DeviceBuffer *buffer) {
    return allocate(context, type, size, 0, buffer);
}

DeviceBuffer device_buffer_borrow(DeviceContext *context, DeviceType type, size_t size, DeviceHandle native) {
    return (DeviceBuffer){
        .context = context, .native = native, .type = type, .size = size, .capacity = size, .borrowed = true};
}

Status device_buffer_reallocate(DeviceBuffer *buffer, size_t size, bool *moved) {
    if (moved)
        *moved = false;
    if (size <= buffer->capacity) {
        buffer->size = size;
        return STATUS_OK;
    }
    if (!buffer->context)
        return status_fail(STATUS_INVALID, "can't grow a buffer that was never allocated");
    if (buffer->borrowed)
        return status_fail(STATUS_INVALID, "can't grow a borrowed buffer of %zu elements to %zu",
                           buffer->capacity, size);
    DeviceBuffer grown;
    TRY(allocate(buffer->context, buffer->type, size, size / 5 + 16, &grown));
    device_buffer_free(buffer);
    *buffer = grown;
    if (moved)
        *moved = true;
    return STATUS_OK;
}

Status device_buffer_check(const DeviceBuffer *buffer, DeviceType type, size_t size) {
    if (buffer->type.scalar != type.scalar || buffer->type.width != type.width)
        return status_fail(STATUS_INVALID, "the buffer holds %s x %d, not %s x %d", scalar_name(buffer->type),
                           buffer->type.width, scalar_name(type), type.width);
    if (buffer->size < size)
        return status_fail(STATUS_INVALID, "the buffer has %zu elements where %zu are needed", buffer->size,
                           size);
    return STATUS_OK;
}

void device_buffer_free(DeviceBuffer *buffer) {
    if (!buffer)
        return;
    if (buffer->native && !buffer->borrowed) {
        DeviceContext *context = buffer->context;
        run_deferred_unreported(context);
        context->backend->buffer_free(context, buffer->native);
        context->allocated_bytes -= buffer->capacity * device_type_bytes(buffer->type);
        context->buffers_freed++;
    }
    *buffer = (DeviceBuffer){0};
}

Status buffer_check_range(const DeviceBuffer *buffer, size_t offset, size_t count, const char *operation) {
    if (offset > buffer->size || count > buffer->size - offset)
        return status_fail(STATUS_INVALID, "a %s of %zu elements at %zu is outside a buffer of %zu",
                           operation, count, offset, buffer->size);
    return STATUS_OK;
}

Status device_buffer_clear(const DeviceBuffer *buffer, size_t offset, size_t count, DeviceStream *stream) {
    if (count == 0)
        return STATUS_OK;
    TRY(buffer_check_range(buffer, offset, count, "clear"));
    if (!stream)
        return status_fail(STATUS_INVALID, "a clear needs a stream");
    TRY(device_run_deferred(stream->context));
    const size_t element_bytes = device_type_bytes(buffer->type);
    return stream->context->backend->buffer_clear(stream, buffer->native, offset * element_bytes,
                                                  count * element_bytes);
}
