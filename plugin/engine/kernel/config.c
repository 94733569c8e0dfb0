#include "kernel/config.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

DeviceType config_real(const KernelConfig *config, int width) {
    return (DeviceType){config->precision == PRECISION_DOUBLE ? DEVICE_DOUBLE : DEVICE_FLOAT, width};
}

DeviceType config_mixed(const KernelConfig *config) {
    return (DeviceType){config->precision == PRECISION_SINGLE ? DEVICE_FLOAT : DEVICE_DOUBLE, 1};
}

DeviceType config_mixed4(const KernelConfig *config) {
    return (DeviceType){config_mixed(config).scalar, 4};
}

DeviceType config_precise(const KernelConfig *config) {
    return (DeviceType){device_info(config->context)->has_fp64 ? DEVICE_DOUBLE : DEVICE_FLOAT, 1};
}

DeviceType config_force_sum(const KernelConfig *config) {
    return config->tuning.sums == SUMS_INTEGER ? (DeviceType){DEVICE_INT64, 6} : config_real(config, 4);
}

Status config_allocate(const KernelConfig *config, DeviceType type, size_t size, DeviceBuffer *buffer) {
    device_buffer_free(buffer);
    TRY(device_buffer_allocate(config->context, type, size, buffer));
    return device_buffer_clear(buffer, 0, size, config->stream);
}

Status config_upload(const KernelConfig *config, const DeviceBuffer *buffer, const void *values) {
    return device_copy_to(
        buffer, values, (DeviceCopy){.stream = config->stream, .type = buffer->type, .count = buffer->size});
}

void narrow_in_place(void *doubles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        memcpy(&value, (char *)doubles + i * sizeof value, sizeof value);
        const float narrow = (float)value;
        memcpy((char *)doubles + i * sizeof narrow, &narrow, sizeof narrow);
    }
}

void widen_in_place(void *floats, size_t count) {
    for (size_t i = count; i-- > 0;) {
        float value = 0;
        memcpy(&value, (char *)floats + i * sizeof value, sizeof value);
        const double widened = value;
        memcpy((char *)floats + i * sizeof widened, &widened, sizeof widened);
    }
}

static const void *as_reals(const KernelConfig *config, double *values, size_t count) {
    if (config->precision != PRECISION_DOUBLE)
        narrow_in_place(values, count);
    return values;
}

Status download_reals(const DeviceBuffer *buffer, DeviceStream *stream, double *values) {
    TRY(device_copy_from(buffer, values,
                         (DeviceCopy){.stream = stream, .type = buffer->type, .count = buffer->size}));
    if (buffer->type.scalar == DEVICE_FLOAT)
        widen_in_place(values, buffer->size * (size_t)buffer->type.width);
    return STATUS_OK;
}

Status upload_reals(const DeviceBuffer *buffer, DeviceStream *stream, size_t first, size_t count,
                    const void *doubles) {
    const DeviceCopy copy = {.stream = stream, .type = buffer->type, .offset = first, .count = count};
    if (buffer->type.scalar == DEVICE_DOUBLE)
        return device_copy_to(buffer, doubles, copy);
    const size_t scalars = count * (size_t)buffer->type.width;
    double *values = NULL;
    TRY(memory_duplicate(&values, doubles, scalars, sizeof *values));
    narrow_in_place(values, scalars);
    const Status status = device_copy_to(buffer, values, copy);
    free(values);
    return status;
}

DeviceArgument as_mixed(const KernelConfig *config, void *values, size_t count) {
    if (config->precision == PRECISION_SINGLE)
        narrow_in_place(values, count);
    return (DeviceArgument){.value = values, .bytes = count * device_type_bytes(config_mixed(config))};
}

Status config_create_table(const KernelConfig *config, int width, size_t size, double *values,
                           DeviceTable *table) {
    device_table_destroy(table);
    return device_table_create(config->context, config_real(config, width), size,
                               as_reals(config, values, size * (size_t)width), config->stream, table);
}
