#include "kernel/owned.h"

static void release_buffer(void *buffer) {
    device_buffer_free(buffer);
}

static void release_pinned(void *pinned) {
    device_pinned_free(pinned);
}

static void release_program(void *place) {
    DeviceProgram **program = place;
    device_program_destroy(*program);
    *program = NULL;
}

Status own_buffer(Owner *owner, const KernelConfig *config, DeviceType type, size_t size,
                  DeviceBuffer *buffer) {
    TRY(owner_add(owner, buffer, release_buffer));
    return config_allocate(config, type, size, buffer);
}

Status own_upload(Owner *owner, const KernelConfig *config, DeviceType type, size_t size, const void *values,
                  DeviceBuffer *buffer) {
    TRY(own_buffer(owner, config, type, size, buffer));
    return config_upload(config, buffer, values);
}

Status own_table(Owner *owner, const KernelConfig *config, int width, size_t size, double *values,
                 DeviceTable *table) {
    TRY(owner_add(owner, &table->storage, release_buffer));
    return config_create_table(config, width, size, values, table);
}

Status own_pinned(Owner *owner, const KernelConfig *config, size_t bytes, DevicePinned *pinned) {
    TRY(owner_add(owner, pinned, release_pinned));
    device_pinned_free(pinned);
    return device_pinned_allocate(config->context, bytes, pinned);
}

// The text has to be compiled in any case, since that frees it.
Status own_program(Owner *owner, ProgramText *text, const KernelFile *file, const KernelName *kernels,
                   DeviceProgram **program) {
    TRY(program_compile(text, file, kernels, program));
    const Status status = owner_add(owner, program, release_program);
    if (status != STATUS_OK)
        release_program(program);
    return status;
}
