#include "cuda/cuda_backend.h"

#include "cuda/cuda_compiler.h"
#include "cuda/early_edges.h"
#include "device/backend.h"
#include "nvidia/features.h"

#include <cuda.h>
#include <stdio.h>

// CUDA 13's header redirects this name to a function that drivers before 12.8 lack.
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-redundant-declaration)
CUresult CUDAAPI cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);

_Static_assert(sizeof(DeviceHandle) == sizeof(CUdeviceptr),
               "a buffer's handle is passed as a kernel's pointer");

// Errors

static Status fail(Status status, const char *operation, CUresult result) {
    const char *name = NULL;
    (void)cuGetErrorName(result, &name);
    return status_fail(status, "%s failed: %s (%d)", operation, name ? name : "unknown error", (int)result);
}

static Status check(const char *operation, CUresult result) {
    if (result == CUDA_SUCCESS)
        return STATUS_OK;
    return fail(result == CUDA_ERROR_OUT_OF_MEMORY ? STATUS_NO_MEMORY : STATUS_DEVICE, operation, result);
}

static Status check_query(const char *operation, CUresult result, bool *done) {
    *done = result == CUDA_SUCCESS;
    return result == CUDA_ERROR_NOT_READY ? STATUS_OK : check(operation, result);
}

#define CALL(function, ...) check(#function, function(__VA_ARGS__))

// An adopted context is made current by its owner, and ours here, whichever thread calls. If that fails, so
// does the call that follows.
static void enter(const DeviceContext *context) {
    if (context->owned)
        (void)cuCtxSetCurrent((CUcontext)context->native);
}

// Contexts

static Status context_create(DeviceContext *context, int device_index) {
    const CUresult started = cuInit(0);
    if (started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY)
        return fail(STATUS_UNSUPPORTED, "there is no CUDA device: cuInit", started);
    TRY(check("cuInit", started));
    int count = 0;
    TRY(CALL(cuDeviceGetCount, &count));
    if (device_index < 0 || device_index >= count)
        return status_fail(STATUS_UNSUPPORTED, "there is no CUDA device %d, of %d", device_index, count);
    CUdevice device = 0;
    CUcontext native = NULL;
    TRY(CALL(cuDeviceGet, &device, device_index));
    TRY(CALL(cuDevicePrimaryCtxRetain, &native, device));
    context->native = (DeviceHandle)native;
    context->device = (DeviceHandle)device;
    enter(context);
    return STATUS_OK;
}

static Status context_describe(DeviceContext *context) {
    const CUdevice device = (CUdevice)context->device;
    DeviceInfo *info = &context->info;
    int major = 0, minor = 0, local_bytes = 0, driver = 0;
    TRY(CALL(cuCtxGetId, (CUcontext)context->native, &context->serial));
    TRY(CALL(cuDeviceGetName, info->name, (int)sizeof info->name - 1, device));
    TRY(CALL(cuDeviceTotalMem, &info->max_buffer_bytes, device));
    TRY(CALL(cuDeviceGetAttribute, &info->compute_units, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    TRY(CALL(cuDeviceGetAttribute, &info->subgroup_width, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
    TRY(CALL(cuDeviceGetAttribute, &info->max_block_size, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, device));
    TRY(CALL(cuDeviceGetAttribute, &local_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, device));
    TRY(CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    TRY(CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    info->local_bytes = (size_t)local_bytes;
    info->has_fp64 = info->has_int64_atomics = info->has_graphs = info->has_joint_launches = true;
    info->maps_pinned = true;
    describe_nvidia_features(10 * major + minor, info);
    info->has_vector_atomics = info->has_vector_atomics && cuda_compiler_has_vector_atomics();

    char compiler[256];
    TRY(cuda_compiler_describe(compiler, sizeof compiler));
    TRY(CALL(cuDriverGetVersion, &driver));
    info->has_early_launch = major >= 9 && early_edges_exist();
    (void)snprintf(context->toolchain, sizeof context->toolchain, "CUDA %d\n%s\nsm_%d\n%s\n", driver,
                   info->name, info->nvidia_capability, compiler);
    return STATUS_OK;
}

static void context_destroy(DeviceContext *context) {
    (void)cuDevicePrimaryCtxRelease((CUdevice)context->device);
}

// Streams

static Status stream_create(DeviceStream *stream, DevicePriority priority) {
    enter(stream->context);
    int least = 0, greatest = 0;
    CUstream native = NULL;
    TRY(CALL(cuCtxGetStreamPriorityRange, &least, &greatest));
    TRY(CALL(cuStreamCreateWithPriority, &native, CU_STREAM_NON_BLOCKING,
             priority == DEVICE_PRIORITY_HIGH ? greatest : least));
    stream->native = (DeviceHandle)native;
    return STATUS_OK;
}

// Any handle can be adopted, 0 included, and the driver submits work unasked.
static Status stream_needs_nothing(DeviceStream *stream) {
    (void)stream;
    return STATUS_OK;
}

static void stream_destroy(DeviceStream *stream) {
    enter(stream->context);
    if (stream->owned)
        (void)cuStreamDestroy((CUstream)stream->native);
}

static Status stream_synchronize(DeviceStream *stream) {
    enter(stream->context);
    return CALL(cuStreamSynchronize, (CUstream)stream->native);
}

static Status stream_query(DeviceStream *stream, bool *idle) {
    enter(stream->context);
    return check_query("cuStreamQuery", cuStreamQuery((CUstream)stream->native), idle);
}

static Status stream_wait(DeviceStream *stream, DeviceEvent *event) {
    enter(stream->context);
    return CALL(cuStreamWaitEvent, (CUstream)stream->native, (CUevent)event->native, 0);
}

static Status stream_trail(DeviceStream *stream) {
    enter(stream->context);
    return CALL(early_edges_allow, (CUstream)stream->native);
}

// Events

static Status event_create(DeviceEvent *event) {
    enter(event->context);
    CUevent native = NULL;
    TRY(CALL(cuEventCreate, &native, event->timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
    event->native = (DeviceHandle)native;
    return STATUS_OK;
}

static void event_destroy(DeviceEvent *event) {
    enter(event->context);
    (void)cuEventDestroy((CUevent)event->native);
}

static Status event_record(DeviceEvent *event, DeviceStream *stream) {
    enter(event->context);
    return CALL(cuEventRecord, (CUevent)event->native, (CUstream)stream->native);
}

static Status event_synchronize(DeviceEvent *event) {
    enter(event->context);
    return CALL(cuEventSynchronize, (CUevent)event->native);
}

static Status event_query(DeviceEvent *event, bool *done) {
    enter(event->context);
    return check_query("cuEventQuery", cuEventQuery((CUevent)event->native), done);
}

static Status event_elapsed(DeviceEvent *start, DeviceEvent *end, double *microseconds) {
    enter(start->context);
    float milliseconds = 0;
    TRY(CALL(cuEventElapsedTime, &milliseconds, (CUevent)start->native, (CUevent)end->native));
    *microseconds = 1e3 * milliseconds;
    return STATUS_OK;
}

// Memory

static Status buffer_allocate(DeviceContext *context, size_t bytes, DeviceHandle *buffer) {
    enter(context);
    CUdeviceptr native = 0;
    TRY(CALL(cuMemAlloc, &native, bytes));
    *buffer = (DeviceHandle)native;
    return STATUS_OK;
}

static void buffer_free(DeviceContext *context, DeviceHandle buffer) {
    enter(context);
    (void)cuMemFree(buffer);
}

// Every scalar is a whole number of 32-bit words.
static Status buffer_clear(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes) {
    enter(stream->context);
    return CALL(cuMemsetD32Async, buffer + offset, 0, bytes / 4, (CUstream)stream->native);
}

static Status copy_to(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                      const void *host) {
    enter(stream->context);
    return CALL(cuMemcpyHtoDAsync, buffer + offset, host, bytes, (CUstream)stream->native);
}

static Status copy_from(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes, void *host) {
    enter(stream->context);
    return CALL(cuMemcpyDtoHAsync, host, buffer + offset, bytes, (CUstream)stream->native);
}

static Status pinned_allocate(DevicePinned *pinned) {
    enter(pinned->context);
    TRY(CALL(cuMemHostAlloc, &pinned->data, pinned->bytes, 0));
    pinned->native = (DeviceHandle)pinned->data;
    return STATUS_OK;
}

static void pinned_free(DevicePinned *pinned) {
    enter(pinned->context);
    (void)cuMemFreeHost(pinned->data);
}

// Programs

static Status program_load(DeviceProgram *program, DeviceBinary binary) {
    enter(program->context);
    CUmodule module = NULL;
    TRY(CALL(cuModuleLoadData, &module, binary.data));
    program->native = (DeviceHandle)module;
    return STATUS_OK;
}

static Status program_build(const DeviceInfo *device, const char *text, DeviceBinary *binary) {
    return cuda_compile_text(text, device->nvidia_capability, binary);
}

static Status program_compile(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    TRY(program_build(&program->context->info, text, binary));
    return program_load(program, *binary);
}

static void program_destroy(DeviceProgram *program) {
    enter(program->context);
    (void)cuModuleUnload((CUmodule)program->native);
}

static Status kernel_create(DeviceKernel *kernel, DeviceProgram *program) {
    enter(program->context);
    CUfunction function = NULL;
    const CUresult result = cuModuleGetFunction(&function, (CUmodule)program->native, kernel->name);
    if (result == CUDA_ERROR_NOT_FOUND)
        return fail(STATUS_INVALID, "cuModuleGetFunction", result);
    kernel->native = (DeviceHandle)function;
    return check("cuModuleGetFunction", result);
}

// A function goes with its module.
static void kernel_destroy(DeviceKernel *kernel) {
    (void)kernel;
}

static Status launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count) {
    enter(kernel->context);
    void *values[DEVICE_MAX_ARGUMENTS]; // the driver only reads through these
    for (size_t i = 0; i < argument_count; i++)
        values[i] = arguments[i].buffer ? (void *)&arguments[i].buffer->native : (void *)arguments[i].value;
    CUlaunchAttribute attributes[2];
    CUlaunchConfig config = {(unsigned)blocks,         1,          1, (unsigned)block_size, 1, 1, 0,
                             (CUstream)stream->native, attributes, 0};
    if (kernel->starts_early && !stream->trails)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    if (kernel->yields)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PRIORITY, .value.priority = 0};
    return CALL(cuLaunchKernelEx, &config, (CUfunction)kernel->native, argument_count > 0 ? values : NULL,
                NULL);
}

// Graphs

static Status graph_capture(DeviceGraph *graph, DeviceStream *stream, Status (*enqueue)(void *),
                            void *argument) {
    enter(stream->context);
    TRY(CALL(cuStreamBeginCapture, (CUstream)stream->native, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    Status status = enqueue(argument);
    // Ended whatever happened, or the streams would stay unusable. The first failure is the one reported.
    CUgraph captured = NULL;
    const CUresult ended = cuStreamEndCapture((CUstream)stream->native, &captured);
    if (status == STATUS_OK)
        status = check("cuStreamEndCapture", ended);
    CUgraphExec executable = NULL;
    if (status == STATUS_OK)
        status = CALL(cuGraphInstantiateWithFlags, &executable, captured,
                      CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    if (ended == CUDA_SUCCESS)
        (void)cuGraphDestroy(captured);
    graph->native = (DeviceHandle)executable;
    return status;
}

static Status graph_launch(DeviceGraph *graph, DeviceStream *stream) {
    enter(graph->context);
    return CALL(cuGraphLaunch, (CUgraphExec)graph->native, (CUstream)stream->native);
}

static void graph_destroy(DeviceGraph *graph) {
    enter(graph->context);
    (void)cuGraphExecDestroy((CUgraphExec)graph->native);
}

const DeviceBackend cuda_backend = {
    .dialect = cuda_dialect,
    .context_create = context_create,
    .context_describe = context_describe,
    .context_destroy = context_destroy,
    .stream_create = stream_create,
    .stream_adopt = stream_needs_nothing,
    .stream_destroy = stream_destroy,
    .stream_flush = stream_needs_nothing,
    .stream_synchronize = stream_synchronize,
    .stream_query = stream_query,
    .stream_wait = stream_wait,
    .stream_trail = stream_trail,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .event_query = event_query,
    .event_elapsed = event_elapsed,
    .buffer_allocate = buffer_allocate,
    .buffer_free = buffer_free,
    .buffer_clear = buffer_clear,
    .copy_to = copy_to,
    .copy_from = copy_from,
    .pinned_allocate = pinned_allocate,
    .pinned_free = pinned_free,
    .program_compile = program_compile,
    .program_build = program_build,
    .program_load = program_load,
    .program_destroy = program_destroy,
    .kernel_create = kernel_create,
    .kernel_destroy = kernel_destroy,
    .launch = launch,
    .graph_capture = graph_capture,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
};
