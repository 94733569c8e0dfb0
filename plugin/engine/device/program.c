#include "base/memory.h"
#include "device/backend.h"
#include "device/background.h"
#include "device/build.h"
#include "device/cache.h"
#include "device/compile_clock.h"
#include "device/program_text.h"
#include "device/shared_code.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Leaves the program with its code, or with a build if `may_put_off` allows that.
static Status load_or_compile(DeviceProgram *program, const char *text, bool may_put_off) {
    DeviceContext *context = program->context;
    const DeviceBackend *backend = context->backend;
    const CacheKey key = {.toolchain = context->toolchain, .text = text};
    DeviceBinary binary = {0};
    TRY(cache_load(key, &binary));
    if (binary.data) {
        const Status loaded = backend->program_load(program, binary);
        free(binary.data);
        // An entry that the driver refuses is replaced.
        if (loaded != STATUS_DEVICE)
            return loaded == STATUS_OK ? shared_code_offer(program, text) : loaded;
        binary = (DeviceBinary){0};
    }
    if (may_put_off && backend->program_build) {
        TRY(build_join(context, text, &program->build));
        program->next_unfinished = context->unfinished;
        context->unfinished = program;
        return STATUS_OK;
    }
    const Status status = backend->program_compile(program, text, &binary);
    if (status == STATUS_OK)
        cache_store(key, binary);
    free(binary.data);
    return status == STATUS_OK ? shared_code_offer(program, text) : status;
}

static Status get_code(DeviceProgram *program, const char *text, bool may_put_off) {
    if (shared_code_find(program, text))
        return STATUS_OK;
    compile_clock_start();
    const Status status = load_or_compile(program, text, may_put_off);
    compile_clock_stop();
    return status;
}

static void leave_build(DeviceProgram *program) {
    DeviceProgram **link = &program->context->unfinished;
    while (*link != program)
        link = &(*link)->next_unfinished;
    *link = program->next_unfinished;
    build_leave(program->build);
    program->build = NULL;
}

static Status create_kernel(DeviceKernel *kernel, DeviceProgram *program) {
    const Status status = program->context->backend->kernel_create(kernel, program);
    if (status != STATUS_OK)
        return status_fail(status, "can't get kernel %s: %s", kernel->name, status_message());
    kernel->is_awaited = false;
    return STATUS_OK;
}

// After a failure the program keeps its build, so that the next call fails alike.
static Status finish(DeviceProgram *program) {
    const char *text = build_text(program->build);
    if (!program->code && !shared_code_find(program, text)) {
        DeviceBinary binary = {0};
        TRY(build_await(program->build, &binary));
        TRY(program->context->backend->program_load(program, binary));
        TRY(shared_code_offer(program, text));
    }
    for (DeviceKernel *kernel = program->kernels; kernel; kernel = kernel->next)
        if (kernel->is_awaited)
            TRY(create_kernel(kernel, program));
    leave_build(program);
    return STATUS_OK;
}

Status finish_programs(DeviceContext *context) {
    while (context->unfinished)
        TRY(finish(context->unfinished));
    return STATUS_OK;
}

static Status create(DeviceContext *context, const char *defines, const char *dialect,
                     const char *const *sources, size_t source_count, bool may_put_off,
                     DeviceProgram **program) {
    *program = NULL;
    DeviceProgram *made = NULL;
    TRY(ALLOCATE(made, 1));
    made->context = context;
    char *text = NULL;
    Status status = program_text(defines, dialect, sources, source_count, &text);
    if (status == STATUS_OK)
        status = get_code(made, text, may_put_off);
    free(text);
    if (status == STATUS_OK)
        *program = made;
    else
        free(made);
    return status;
}

Status device_program_create(DeviceContext *context, const char *defines, const char *const *sources,
                             size_t source_count, DeviceProgram **program) {
    return create(context, defines, context->backend->dialect, sources, source_count, false, program);
}

Status device_program_begin(DeviceContext *context, const char *defines, const char *const *sources,
                            size_t source_count, DeviceProgram **program) {
    return create(context, defines, context->backend->dialect, sources, source_count, true, program);
}

Status begin_program_without_dialect(DeviceContext *context, const char *defines, const char *const *sources,
                                     size_t source_count, DeviceProgram **program) {
    return create(context, defines, "", sources, source_count, true, program);
}

// NOLINTNEXTLINE(misc-no-recursion): a joint form has none of its own
void device_program_destroy(DeviceProgram *program) {
    if (!program)
        return;
    run_deferred_unreported(program->context);
    const DeviceBackend *backend = program->context->backend;
    while (program->kernels) {
        DeviceKernel *kernel = program->kernels;
        program->kernels = kernel->next;
        device_program_destroy(kernel->joint);
        if (!kernel->is_awaited)
            backend->kernel_destroy(kernel);
        free(kernel);
    }
    if (program->build)
        leave_build(program);
    if (program->code)
        shared_code_release(program);
    free(program);
}

void device_program_allow_early_launch(DeviceProgram *program) {
    program->starts_early = true;
}

void device_kernel_yield(DeviceKernel *kernel) {
    kernel->yields = true;
}

Status device_program_kernel(DeviceProgram *program, const char *name, DeviceKernel **kernel) {
    for (*kernel = program->kernels; *kernel; *kernel = (*kernel)->next)
        if (strcmp((*kernel)->name, name) == 0)
            return STATUS_OK;
    DeviceKernel *made = NULL;
    const size_t name_bytes = strlen(name) + 1;
    if (name_bytes > sizeof made->name)
        return status_fail(STATUS_INVALID, "the kernel name %s is too long", name);
    TRY(ALLOCATE(made, 1));
    *made = (DeviceKernel){.context = program->context,
                           .next = program->kernels,
                           .program = program,
                           .is_awaited = true,
                           .starts_early = program->starts_early};
    memcpy(made->name, name, name_bytes);
    const Status status = program->build ? STATUS_OK : create_kernel(made, program);
    if (status != STATUS_OK) {
        free(made);
        return status;
    }
    *kernel = program->kernels = made;
    return STATUS_OK;
}

Status device_launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count) {
    if (blocks == 0)
        return STATUS_OK;
    const DeviceContext *context = kernel->context;
    if (block_size < 1 || block_size > context->info.max_block_size)
        return status_fail(STATUS_INVALID, "can't launch %s in blocks of %d: the device allows 1 to %d",
                           kernel->name, block_size, context->info.max_block_size);
    // The dialect's GLOBAL_ID is an int.
    if (blocks > (size_t)(INT_MAX / block_size))
        return status_fail(STATUS_LIMIT, "can't launch %s in %zu blocks of %d: too many threads",
                           kernel->name, blocks, block_size);
    if (argument_count > DEVICE_MAX_ARGUMENTS)
        return status_fail(STATUS_LIMIT, "can't launch %s with %zu arguments: at most %d", kernel->name,
                           argument_count, DEVICE_MAX_ARGUMENTS);
    TRY(device_run_deferred(kernel->context));
    if (kernel->is_awaited)
        TRY(finish(kernel->program));
    const Status status =
        context->backend->launch(kernel, stream, blocks, block_size, arguments, argument_count);
    stream->trails = false;
    if (status != STATUS_OK)
        return status_fail(status, "can't launch %s: %s", kernel->name, status_message());
    return STATUS_OK;
}
