#include "device/joint.h"

#include "device/backend.h"
#include "device/shared_code.h"

#include <stdio.h>
#include <string.h>

Status device_kernel_identity(DeviceKernel *kernel, DeviceHandle *identity) {
    TRY(finish_programs(kernel->context));
    *identity = kernel->native;
    return STATUS_OK;
}

static Status begin_joint_program(DeviceKernel *kernel, int block_size) {
    char defines[256];
    (void)snprintf(defines, sizeof defines,
                   "#define JOINT_KERNEL %s\n#define JOINT_BLOCK %d\n#define MOST_JOINT_LAUNCHES %d",
                   kernel->name, block_size, MOST_JOINT_LAUNCHES);
    const char *const parts[] = {shared_code_text(kernel->program), "JOINT_ENTRY"};
    TRY(begin_program_without_dialect(kernel->context, defines, parts, 2, &kernel->joint));
    kernel->joint->starts_early = kernel->starts_early;
    return STATUS_OK;
}

Status device_kernel_joint(DeviceKernel *kernel, int block_size, DeviceKernel **joint) {
    if (!kernel->context->info.has_joint_launches)
        return status_fail(STATUS_UNSUPPORTED, "%s has no joint launches", kernel->context->info.name);
    if (kernel->is_awaited)
        TRY(finish_programs(kernel->context));
    if (!kernel->joint)
        TRY(begin_joint_program(kernel, block_size));
    TRY(device_program_kernel(kernel->joint, "run_jointly", joint));
    (*joint)->yields = kernel->yields;
    return STATUS_OK;
}

size_t device_joint_row(const DeviceArgument *arguments, size_t count, int64_t *row) {
    size_t words = 0;
    for (const DeviceArgument *each = arguments; each < arguments + count; each++) {
        const size_t bytes = each->buffer ? sizeof each->buffer->native : each->bytes;
        if (row)
            memcpy(row + words, each->buffer ? &each->buffer->native : each->value, bytes);
        words += (bytes + sizeof *row - 1) / sizeof *row;
    }
    return words;
}
