#include "device/device.h"

Status device_table_create(DeviceContext *context, DeviceType type, size_t size, const void *values,
                           DeviceStream *stream, DeviceTable *table) {
    *table = (DeviceTable){0};
    if (type.scalar != DEVICE_FLOAT && type.scalar != DEVICE_DOUBLE)
        return status_fail(STATUS_INVALID, "a lookup table holds floats or doubles");
    TRY(device_buffer_allocate(context, type, size, &table->storage));
    const Status status =
        device_copy_to(&table->storage, values, (DeviceCopy){.stream = stream, .type = type, .count = size});
    if (status != STATUS_OK)
        device_table_destroy(table);
    return status;
}

void device_table_destroy(DeviceTable *table) {
    if (table)
        device_buffer_free(&table->storage);
}
