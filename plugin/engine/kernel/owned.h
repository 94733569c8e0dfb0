// Makes a device's resources for an owner. Each replaces what its last argument holds. The owner keeps that
// address, and releases whatever is there at the end, so it must not move.
#pragma once

#include "base/owner.h"
#include "kernel/program.h"

// Zeroed, in order on OpenMM's stream.
Status own_buffer(Owner *owner, const KernelConfig *config, DeviceType type, size_t size,
                  DeviceBuffer *buffer);
Status own_upload(Owner *owner, const KernelConfig *config, DeviceType type, size_t size, const void *values,
                  DeviceBuffer *buffer);
// May overwrite `values`, which it converts to the kernels' reals.
Status own_table(Owner *owner, const KernelConfig *config, int width, size_t size, double *values,
                 DeviceTable *table);
Status own_pinned(Owner *owner, const KernelConfig *config, size_t bytes, DevicePinned *pinned);
// As program_compile.
Status own_program(Owner *owner, ProgramText *text, const KernelFile *file, const KernelName *kernels,
                   DeviceProgram **program);
