// A kernel's arguments are declared once, in a list that the host and the kernel both expand:
//
//     #define SCALE_ARGUMENTS(X) X(VALUE, int, count, atoms->count) X(WRITE, real4, sorted, atoms->sorted)
//
// An entry has a kind, the type and the name in the kernel, and the host's expression at the launch.
//
//     VALUE   a value whose type both sides know
//     BYTES   a value whose type depends on the precision; the host gives a DeviceArgument
//     READ    a buffer that the kernel doesn't change; TABLE is the same for a DeviceTable
//     WRITE   a buffer in which no thread reads what another wrote
//     SHARE   any other buffer
#pragma once

#include "kernel/config.h"

typedef int64_t int64; // as in the dialects

typedef struct Argument {
    const char *name, *type;
    DeviceArgument passed;
} Argument;

#define PASS_VALUE(type, source)                                                                             \
    { .value = (const type[]){source}, .bytes = sizeof(type) }
#define PASS_BYTES(type, source) source
#define PASS_READ(type, source)                                                                              \
    { .buffer = &(source) }
#define PASS_TABLE(type, source) PASS_READ(type, (source).storage)
#define PASS_WRITE PASS_READ
#define PASS_SHARE PASS_READ
#define AS_ARGUMENT(kind, type, name, source) {#name, #type, PASS_##kind(type, source)},

// Valid in the enclosing block. Ends with a null name.
#define ARGUMENTS(list) ((const Argument[]){list(AS_ARGUMENT){0}})

// Fails if a buffer's elements are not of the declared type. Buffers of structs pass.
Status argument_check(const KernelConfig *config, const Argument *argument);
