#include "mock_device.h"

#include "device/joint.h"
#include "nvidia/features.h"
#include "support/check.h"

static DeviceInfo next_info;
MockLog mock_log;

static Status describe(DeviceContext *context) {
    context->info = next_info;
    return STATUS_OK;
}

static Status refuse_cached(DeviceProgram *program, DeviceBinary binary) {
    return STATUS_DEVICE;
}
static Status open_stream(DeviceStream *stream, DevicePriority priority) {
    return STATUS_OK;
}
static Status use_stream(DeviceStream *stream) {
    return STATUS_OK;
}
static Status order_stream(DeviceStream *stream, DeviceEvent *event) {
    mock_log.waits_for_others += stream->context != event->context;
    return STATUS_OK;
}
static Status use_event(DeviceEvent *event) {
    return STATUS_OK;
}
static Status record_event(DeviceEvent *event, DeviceStream *stream) {
    return STATUS_OK;
}
static Status find_kernel(DeviceKernel *kernel, DeviceProgram *program) {
    for (const char *letter = kernel->name; *letter; letter++)
        kernel->native = 31 * kernel->native + (DeviceHandle)*letter;
    return STATUS_OK;
}
static void drop_stream(DeviceStream *stream) {}
static void drop_event(DeviceEvent *event) {}
static void drop_buffer(DeviceContext *context, DeviceHandle buffer) {}
static void drop_program(DeviceProgram *program) {}
static void drop_kernel(DeviceKernel *kernel) {}
static void drop_pinned(DevicePinned *pinned) {
    free(pinned->data);
}
static Status clear(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes) {
    return STATUS_OK;
}

static Status take_pinned(DevicePinned *pinned) {
    pinned->data = malloc(pinned->bytes);
    return STATUS_OK;
}

static Status take_buffer(DeviceContext *context, size_t bytes, DeviceHandle *buffer) {
    *buffer = 1;
    return STATUS_OK;
}

static Status write_buffer(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                           const void *host) {
    return STATUS_OK;
}

static Status read_buffer(DeviceStream *stream, DeviceHandle buffer, size_t offset, size_t bytes,
                          void *host) {
    memset(host, 0, bytes);
    return STATUS_OK;
}

static Status launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count) {
    mock_log.latest = kernel;
    const DeviceKernel *watched = mock_log.watched;
    mock_log.runs += watched && kernel->native == watched->native;
    if (watched && watched->joint && kernel->program == watched->joint) {
        const JointLayout *layout = arguments[1].value;
        for (int i = 0; i < MOST_JOINT_LAUNCHES; i++)
            mock_log.runs += layout->starts[i + 1] > layout->starts[i];
    }
    return STATUS_OK;
}

// A graph's handle is the number of the watched kernel's launches in it.
static Status capture(DeviceGraph *graph, DeviceStream *stream, Status (*enqueue)(void *), void *argument) {
    const int runs = mock_log.runs;
    const Status status = enqueue(argument);
    graph->native = (DeviceHandle)(mock_log.runs - runs);
    mock_log.runs = runs;
    return mock_log.captures_to_spoil-- > 0 ? status_fail(STATUS_DEVICE, "the capture was spoilt") : status;
}

static Status replay(DeviceGraph *graph, DeviceStream *stream) {
    mock_log.graphs++;
    mock_log.runs += (int)graph->native;
    return STATUS_OK;
}

static void drop_graph(DeviceGraph *graph) {}

static DeviceBackend backend = {
    .context_describe = describe,
    .stream_create = open_stream,
    .stream_destroy = drop_stream,
    .stream_synchronize = use_stream,
    .stream_wait = order_stream,
    .event_create = use_event,
    .event_destroy = drop_event,
    .event_record = record_event,
    .event_synchronize = use_event,
    .buffer_allocate = take_buffer,
    .buffer_free = drop_buffer,
    .buffer_clear = clear,
    .copy_to = write_buffer,
    .copy_from = read_buffer,
    .pinned_allocate = take_pinned,
    .pinned_free = drop_pinned,
    .program_load = refuse_cached,
    .program_destroy = drop_program,
    .kernel_create = find_kernel,
    .kernel_destroy = drop_kernel,
    .launch = launch,
    .graph_capture = capture,
    .graph_launch = replay,
    .graph_destroy = drop_graph,
};

static Status plan_transform(void *host, const int size[3], FftPlan *plan) {
    const Rig *rig = host;
    const DeviceScalar real = rig->buffers.positions.type.scalar;
    const size_t points = (size_t)size[0] * (size_t)size[1] * (size_t)size[2];
    plan->real = device_buffer_borrow(rig->setup.context, (DeviceType){real, 1}, points, 1);
    plan->spectrum = device_buffer_borrow(rig->setup.context, (DeviceType){real, 2}, points, 1);
    return STATUS_OK;
}

static Status transform(void *handle, bool forward, DeviceStream *stream) {
    return STATUS_OK;
}

DeviceInfo mock_gpu(int nvidia_capability) {
    const bool is_nvidia = nvidia_capability > 0;
    DeviceInfo info = {.compute_units = 100,
                       .subgroup_width = is_nvidia ? 32 : 64,
                       .max_block_size = is_nvidia ? 1024 : 256,
                       .local_bytes = (is_nvidia ? 48U : 64U) << 10,
                       .max_buffer_bytes = 1U << 30,
                       .has_fp64 = true,
                       .has_int64_atomics = true,
                       .has_graphs = is_nvidia,
                       .has_joint_launches = is_nvidia,
                       .has_early_launch = nvidia_capability >= 90};
    describe_nvidia_features(nvidia_capability, &info);
    return info;
}

DeviceContext *mock_context(DeviceInfo info, const char *dialect, MockCompiler *compile) {
    next_info = info;
    backend.dialect = dialect;
    backend.program_compile = compile;
    DeviceContext *context = NULL;
    CHECK_OK(device_context_adopt(&backend, 1, 1, &context));
    return context;
}

void mock_evaluate(Rig *rig, DeviceContext *context, const TestSystem *system, Precision precision) {
    CHECK_OK(rig_prepare(rig, context, &system->spec, precision));
    rig->setup.fft = (FftProvider){.provider = rig, .create = plan_transform, .execute = transform};
    CHECK_OK(rig_start(rig));
    const Request request = whole_request(system->spec.default_box);
    CHECK_OK(rig_begin(rig, &request));
}
