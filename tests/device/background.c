// Programs that compile side by side, on a backend whose compiler ends only when the test lets it.
#include "device/background.h"
#include "base/memory.h"
#include "device/backend.h"
#include "scratch.h"
#include "support/check.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_int builds_begun, builds_ended;
static atomic_bool may_end;
static int programs_loaded, kernels_created, launches;

static Status build(const DeviceInfo *device, const char *text, DeviceBinary *binary) {
    CHECK(device->has_graphs);
    builds_begun++;
    while (!may_end)
        (void)sched_yield();
    builds_ended++;
    if (strstr(text, "faulty"))
        return status_fail(STATUS_DEVICE, "the compiler's log");
    binary->bytes = strlen(text);
    return memory_duplicate(&binary->data, text, binary->bytes, 1);
}

static Status describe(DeviceContext *context) {
    context->info = (DeviceInfo){.max_block_size = 1, .has_graphs = true};
    return STATUS_OK;
}

static Status load(DeviceProgram *program, DeviceBinary binary) {
    program->native = binary.bytes;
    programs_loaded++;
    return STATUS_OK;
}

static void unload(DeviceProgram *program) {
    CHECK(program->native && programs_loaded-- > 0);
}

static Status create_kernel(DeviceKernel *kernel, DeviceProgram *program) {
    if (strcmp(kernel->name, "absent") == 0)
        return status_fail(STATUS_INVALID, "no such name");
    kernel->native = program->native;
    kernels_created++;
    return STATUS_OK;
}

static void destroy_kernel(DeviceKernel *kernel) {
    CHECK(kernel->native && kernels_created-- > 0);
}

static Status count_launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                           const DeviceArgument *arguments, size_t argument_count) {
    CHECK(kernel->native);
    launches++;
    return STATUS_OK;
}

static Status capture(DeviceGraph *graph, DeviceStream *stream, Status (*enqueue)(void *), void *argument) {
    return status_fail(STATUS_UNSUPPORTED, "%d kernels are ready", kernels_created);
}

static const DeviceBackend BACKEND = {.dialect = "",
                                      .context_describe = describe,
                                      .program_build = build,
                                      .program_load = load,
                                      .program_destroy = unload,
                                      .kernel_create = create_kernel,
                                      .kernel_destroy = destroy_kernel,
                                      .launch = count_launch,
                                      .graph_capture = capture};

static DeviceContext *context;

typedef struct Begun {
    DeviceProgram *program;
    DeviceKernel *kernel;
} Begun;

static Begun begin(const char *text, const char *kernel) {
    Begun begun = {0};
    CHECK_OK(device_program_begin(context, NULL, &text, 1, &begun.program));
    CHECK_OK(device_program_kernel(begun.program, kernel, &begun.kernel));
    return begun;
}

static Status launch(Begun begun) {
    return device_launch(begun.kernel, &(DeviceStream){.context = context}, 1, 1, NULL, 0);
}

static Status try_capture(void) {
    DeviceGraph *graph = NULL;
    return device_graph_capture(&(DeviceStream){.context = context}, NULL, NULL, &graph);
}

static void different_texts_overlap_and_equal_ones_share(void) {
    const Begun all[] = {begin("one", "k"), begin("two", "k"), begin("one", "k")};
    while (builds_begun < 2)
        (void)sched_yield();
    CHECK(builds_ended == 0 && kernels_created == 0);
    may_end = true;
    CHECK_OK(launch(all[2]));
    CHECK(launches == 1 && kernels_created == 1);
    CHECK_FAILS(try_capture(), STATUS_UNSUPPORTED, "3 kernels are ready");
    CHECK(builds_begun == 2 && programs_loaded == 2 && scratch_file_count() == 2);
    for (int i = 0; i < 3; i++)
        device_program_destroy(all[i].program);
}

static void an_unused_program_is_cached(void) {
    device_program_destroy(begin("unused", "k").program);
    const Begun again = begin("unused", "k");
    CHECK(builds_begun == 1 && kernels_created == 1);
    device_program_destroy(again.program);
}

static void check_keeps_failing(Begun begun, Status status, const char *words) {
    CHECK_FAILS(launch(begun), status, words);
    CHECK_FAILS(try_capture(), status, words);
    CHECK_FAILS(launch(begun), status, words);
    CHECK(launches == 0);
    device_program_destroy(begun.program);
}

static void faults_are_reported_at_each_use(void) {
    check_keeps_failing(begin("faulty", "k"), STATUS_DEVICE, "the compiler's log");
    CHECK(scratch_file_count() == 0);
    check_keeps_failing(begin("sound", "absent"), STATUS_INVALID, "can't get kernel absent");
}

static void the_compilers_can_be_awaited(void) {
    const Begun begun = begin("left", "k");
    device_await_compilers();
    CHECK(builds_ended == 1);
    device_program_destroy(begun.program);
}

static void any_allocation_may_fail(void) {
    Status status = STATUS_NO_MEMORY;
    for (long successes = 0; status != STATUS_OK; successes++) {
        CHECK(status == STATUS_NO_MEMORY);
        char text[32];
        (void)snprintf(text, sizeof text, "attempt %ld", successes);
        Begun begun = {0};
        memory_fail_after(successes);
        status = device_program_begin(context, text, NULL, 0, &begun.program);
        if (status == STATUS_OK)
            status = device_program_kernel(begun.program, "k", &begun.kernel);
        if (status == STATUS_OK)
            status = launch(begun);
        memory_fail_after(-1);
        device_program_destroy(begun.program);
    }
    CHECK(launches == 1);
}

int main(void) {
    void (*const tests[])(void) = {different_texts_overlap_and_equal_ones_share, an_unused_program_is_cached,
                                   faults_are_reported_at_each_use, the_compilers_can_be_awaited,
                                   any_allocation_may_fail};
    CHECK_OK(device_context_adopt(&BACKEND, 1, 1, &context));
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        scratch_open();
        builds_begun = builds_ended = launches = 0;
        tests[i]();
        CHECK(programs_loaded == 0 && kernels_created == 0 && !context->unfinished);
        scratch_close();
    }
    device_context_destroy(context);
    return 0;
}
