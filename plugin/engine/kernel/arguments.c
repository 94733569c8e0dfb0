#include "kernel/arguments.h"

#include <string.h>

Status argument_check(const KernelConfig *config, const Argument *argument) {
    const DeviceBuffer *buffer = argument->passed.buffer;
    if (!buffer || buffer->size == 0)
        return STATUS_OK;
    const struct {
        const char *name;
        DeviceType type;
    } known[] = {
        {"real", config_real(config, 1)},    {"real2", config_real(config, 2)},
        {"real4", config_real(config, 4)},   {"mixed", config_mixed(config)},
        {"float", {DEVICE_FLOAT, 1}},        {"float4", {DEVICE_FLOAT, 4}},
        {"int", {DEVICE_INT32, 1}},          {"int2", {DEVICE_INT32, 2}},
        {"int4", {DEVICE_INT32, 4}},         {"uint", {DEVICE_UINT32, 1}},
        {"int64", {DEVICE_INT64, 1}},        {"ForceSum", config_force_sum(config)},
        {"mixed4", config_mixed4(config)},   {"uint4", {DEVICE_UINT32, 4}},
        {"precise", config_precise(config)},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(known[i].name, argument->type) == 0 &&
            device_buffer_check(buffer, known[i].type, 0) != STATUS_OK)
            return status_fail(STATUS_INVALID, "kernel argument %s: %s", argument->name, status_message());
    return STATUS_OK;
}
