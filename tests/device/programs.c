#include "device/cache.h"
#include "device/program_text.h"
#include "scratch.h"
#include "suite.h"

#include <sys/stat.h>

static const char *const ANSWER_SOURCES[] = {
    "FUNCTION int twice(int value) { return 2 * value; } // no final newline",
    "KERNEL void answer(GLOBAL int *result) { result[0] = twice(HALF); }",
};

static int compile_and_run(const Fixture *fixture, const char *defines) {
    DeviceProgram *program = NULL;
    DeviceKernel *kernel = NULL;
    DeviceBuffer result = counting_buffer(fixture, 1);
    CHECK_OK(device_program_create(fixture->context, defines, ANSWER_SOURCES, 2, &program));
    CHECK_OK(device_program_kernel(program, "answer", &kernel));
    CHECK_OK(DEVICE_LAUNCH(kernel, fixture->stream, 1, 1, DEVICE_BUFFER(result)));
    const int answer = read_int(&result, 0, fixture->stream);
    device_buffer_free(&result);
    device_program_destroy(program);
    return answer;
}

// It changes whenever the entry is written anew.
static ino_t entry_inode(void) {
    struct stat about;
    CHECK(stat(scratch_only_file(), &about) == 0);
    return about.st_ino;
}

static void programs_come_from_the_cache(const Fixture *fixture) {
    const char *defines = "#define HALF 21";
    scratch_open();
    CHECK(compile_and_run(fixture, defines) == 42);
    const ino_t first = entry_inode();
    CHECK(compile_and_run(fixture, defines) == 42 && entry_inode() == first);

    scratch_flip_byte(100);
    CHECK(compile_and_run(fixture, defines) == 42 && entry_inode() != first);

    // An intact entry that the driver refuses.
    char *text = NULL, nonsense[256] = "not a program";
    CHECK_OK(program_text(defines, fixture->context->backend->dialect, ANSWER_SOURCES, 2, &text));
    cache_store((CacheKey){fixture->context->toolchain, text}, (DeviceBinary){nonsense, sizeof nonsense});
    free(text);
    const ino_t refused = entry_inode();
    CHECK(compile_and_run(fixture, defines) == 42 && entry_inode() != refused);

    CHECK(compile_and_run(fixture, "#define HALF 4") == 8 && scratch_file_count() == 2);
    scratch_close();
}

static void shared_code_outlives_its_first_program(const Fixture *fixture) {
    DeviceContext *guest = NULL;
    DeviceProgram *first = NULL, *second = NULL;
    CHECK_OK(device_context_adopt(&TEST_BACKEND, fixture->context->native, fixture->context->device, &guest));
    CHECK_OK(device_program_create(guest, "#define HALF 5", ANSWER_SOURCES, 2, &first));
    CHECK_OK(device_program_create(fixture->context, "#define HALF 5", ANSWER_SOURCES, 2, &second));
    CHECK(first->native == second->native);
    CHECK(compile_and_run(fixture, "#define HALF 6") == 12);
    device_program_destroy(first);
    device_context_destroy(guest);
    CHECK(compile_and_run(fixture, "#define HALF 5") == 10);
    device_program_destroy(second);
    CHECK(compile_and_run(fixture, "#define HALF 5") == 10);
}

static void errors_name_their_cause(const Fixture *fixture) {
    const char *const broken[] = {
        "#line 7 \"broken.cl\"\nKERNEL void broken(GLOBAL int *x) { x[0] = undeclared_name; }"};
    DeviceProgram *program = NULL;
    DeviceKernel *kernel = NULL;
    scratch_open();
    CHECK_FAILS(device_program_create(fixture->context, "", broken, 1, &program), STATUS_DEVICE,
                "undeclared_name");
    CHECK(!program && scratch_file_count() == 0);
    scratch_close();
    CHECK_FAILS(device_program_kernel(fixture->program, "absent", &kernel), STATUS_INVALID, "absent");
    CHECK(!kernel);

    DeviceBuffer buffer = counting_buffer(fixture, 8);
    const DeviceArgument arguments[DEVICE_MAX_ARGUMENTS + 1] = {DEVICE_BUFFER(buffer)};
    const int too_large = device_info(fixture->context)->max_block_size + 1;
    DeviceStream *stream = fixture->stream;
    kernel = kernel_named(fixture, "sum_ids");
    CHECK(kernel == kernel_named(fixture, "sum_ids"));
    CHECK_FAILS(device_launch(kernel, stream, 1, 0, arguments, 1), STATUS_INVALID, "blocks of 0");
    CHECK_FAILS(device_launch(kernel, stream, 1, too_large, arguments, 1), STATUS_INVALID, "sum_ids");
    CHECK_FAILS(device_launch(kernel, stream, (size_t)1 << 26, 32, arguments, 1), STATUS_LIMIT, "threads");
    CHECK_FAILS(device_launch(kernel, stream, 1, 32, arguments, DEVICE_MAX_ARGUMENTS + 1), STATUS_LIMIT,
                "arguments");
    // The driver refuses this one: the kernel is for blocks of 32.
    CHECK_FAILS(device_launch(kernel, stream, 1, 64, arguments, 1), STATUS_DEVICE, "sum_ids");
    CHECK(strstr(status_message(), "CL_INVALID_") || strstr(status_message(), "CUDA_ERROR_"));
    device_buffer_free(&buffer);
}

// A backend may skip arguments that did not change, and a new buffer may get a freed one's handle.
static void launches_see_their_own_arguments(const Fixture *fixture, bool borrow) {
    for (int round = 0; round < 20; round++) {
        DeviceBuffer own = counting_buffer(fixture, 40 + (size_t)round % 2);
        const DeviceBuffer buffer =
            borrow ? device_buffer_borrow(fixture->context, INTS, own.size, own.native) : own;
        CHECK_OK(launch_add(fixture, fixture->stream, buffer, 1));
        CHECK_OK(launch_add(fixture, fixture->stream, buffer, 1));
        CHECK_OK(launch_add(fixture, fixture->stream, buffer, round));
        CHECK(read_int(&buffer, own.size - 1, fixture->stream) == (int)own.size + 1 + round);
        device_buffer_free(&own);
    }
}

static void an_empty_buffer_is_a_null_pointer(const Fixture *fixture) {
    DeviceBuffer result = counting_buffer(fixture, 1), other = counting_buffer(fixture, 1);
    const DeviceBuffer passed[] = {{0}, other, {0}};
    for (int i = 0; i < 3; i++) {
        CHECK_OK(DEVICE_LAUNCH(kernel_named(fixture, "report_null"), fixture->stream, 1, 1,
                               DEVICE_BUFFER(result), DEVICE_BUFFER(passed[i])));
        CHECK(read_int(&result, 0, fixture->stream) == (i != 1));
    }
    device_buffer_free(&other);
    device_buffer_free(&result);
}

static void blocks_share_memory_and_add_atomically(const Fixture *fixture) {
    const DeviceType type = {DEVICE_INT64, 1};
    DeviceBuffer total;
    int64_t sum = 0;
    CHECK_OK(device_buffer_allocate(fixture->context, type, 1, &total));
    CHECK_OK(device_buffer_clear(&total, 0, 1, fixture->stream));
    CHECK_OK(DEVICE_LAUNCH(kernel_named(fixture, "sum_ids"), fixture->stream, 10, 32, DEVICE_BUFFER(total)));
    CHECK_OK(
        device_copy_from(&total, &sum, (DeviceCopy){.stream = fixture->stream, .type = type, .count = 1}));
    CHECK(sum == (int64_t)(320 * 319 / 2) << 32);
    device_buffer_free(&total);
}

static void kernels_see_nan_and_infinity(const Fixture *fixture) {
    const float values[] = {1, NAN, INFINITY};
    DeviceBuffer result = counting_buffer(fixture, 1);
    for (int i = 0; i < 3; i++) {
        CHECK_OK(DEVICE_LAUNCH(kernel_named(fixture, "classify"), fixture->stream, 1, 1,
                               DEVICE_BUFFER(result), DEVICE_VALUE(values[i])));
        CHECK(read_int(&result, 0, fixture->stream) == i);
    }
    device_buffer_free(&result);
}

void test_programs(const Fixture *fixture) {
    programs_come_from_the_cache(fixture);
    shared_code_outlives_its_first_program(fixture);
    errors_name_their_cause(fixture);
    launches_see_their_own_arguments(fixture, false);
    launches_see_their_own_arguments(fixture, true);
    an_empty_buffer_is_a_null_pointer(fixture);
    blocks_share_memory_and_add_atomically(fixture);
    kernels_see_nan_and_infinity(fixture);
}
