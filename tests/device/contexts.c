#include "device/backend.h"
#include "suite.h"

#include <pthread.h>

static void info_is_consistent(const Fixture *fixture) {
    const DeviceInfo *info = device_info(fixture->context);
    CHECK(info->name[0] != '\0');
    CHECK(info->compute_units >= 1 && info->max_block_size >= 32);
    CHECK(info->local_bytes >= 16384 && info->max_buffer_bytes >= 1 << 27);
    CHECK(info->subgroup_width == 1 || info->subgroup_width == 32 || info->subgroup_width == 64);
    CHECK(!info->is_cpu || (info->subgroup_width == 1 && info->nvidia_capability == 0));
    CHECK(info->nvidia_capability == 0 || (info->subgroup_width == 32 && info->has_int64_atomics));
    CHECK(info->has_float_atomics == (info->nvidia_capability > 0));
    CHECK(!info->has_vector_atomics || info->nvidia_capability >= 90);
    CHECK(strstr(fixture->context->toolchain, info->name));
}

static void missing_devices_are_refused(void) {
    DeviceContext *context = NULL;
    CHECK_FAILS(device_context_create(&TEST_BACKEND, 1000, &context), STATUS_UNSUPPORTED, "device 1000");
    CHECK_FAILS(device_context_create(&TEST_BACKEND, -1, &context), STATUS_UNSUPPORTED, "device -1");
    CHECK_FAILS(device_context_adopt(&TEST_BACKEND, 0, 0, &context), STATUS_INVALID, "null");
    CHECK(!context);
}

static void a_guest_releases_only_what_it_owns(const Fixture *fixture) {
    DeviceBuffer lent = counting_buffer(fixture, 8);
    DeviceContext *guest = NULL;
    DeviceStream *stream = NULL;
    CHECK_OK(device_context_adopt(&TEST_BACKEND, fixture->context->native, fixture->context->device, &guest));
    CHECK_OK(device_stream_adopt(guest, device_stream_native(fixture->stream), &stream));
    CHECK(strcmp(device_info(guest)->name, device_info(fixture->context)->name) == 0);
    CHECK(device_stream_native(stream) == device_stream_native(fixture->stream));

    DeviceBuffer borrowed = device_buffer_borrow(guest, INTS, lent.size, lent.native);
    CHECK(device_allocated_bytes(guest) == 0);
    CHECK_OK(device_buffer_clear(&borrowed, 3, 1, stream));
    CHECK_FAILS(device_buffer_reallocate(&borrowed, 9, NULL), STATUS_INVALID, "borrowed");
    device_buffer_free(&borrowed);
    device_stream_destroy(stream);
    device_context_destroy(guest);

    CHECK(read_int(&lent, 3, fixture->stream) == 0 && read_int(&lent, 4, fixture->stream) == 4);
    device_buffer_free(&lent);
}

// CUDA's default stream, which OpenMM works on, has the handle 0. OpenCL has no such queue.
static void stream_zero(const Fixture *fixture) {
    DeviceStream *stream = NULL;
    if (strncmp(fixture->context->toolchain, "CUDA", 4) != 0) {
        CHECK_FAILS(device_stream_adopt(fixture->context, 0, &stream), STATUS_DEVICE,
                    "CL_INVALID_COMMAND_QUEUE");
        return;
    }
    DeviceBuffer buffer = counting_buffer(fixture, 8);
    CHECK_OK(device_stream_adopt(fixture->context, 0, &stream));
    CHECK_OK(launch_add(fixture, stream, buffer, 5));
    CHECK(read_int(&buffer, 7, stream) == 12);
    device_stream_destroy(stream);
    device_buffer_free(&buffer);
}

static void *use_from_this_thread(void *argument) {
    const Fixture *fixture = argument;
    DeviceBuffer buffer = counting_buffer(fixture, 8);
    CHECK_OK(launch_add(fixture, fixture->stream, buffer, 1));
    CHECK(read_int(&buffer, 7, fixture->stream) == 8);
    device_buffer_free(&buffer);
    return NULL;
}

static void a_context_moves_between_threads(const Fixture *fixture) {
    Fixture copy = *fixture;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_from_this_thread, &copy) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void releases_accept_nothing(void) {
    device_context_destroy(NULL);
    device_stream_destroy(NULL);
    device_event_destroy(NULL);
    device_buffer_free(NULL);
    device_pinned_free(NULL);
    device_table_destroy(NULL);
    device_program_destroy(NULL);
    device_graph_destroy(NULL);
    DeviceTable table = {0};
    DevicePinned pinned = {0};
    device_table_destroy(&table);
    device_pinned_free(&pinned);
    CHECK(!table.storage.native && !pinned.data);
}

void test_contexts(const Fixture *fixture) {
    info_is_consistent(fixture);
    missing_devices_are_refused();
    a_guest_releases_only_what_it_owns(fixture);
    stream_zero(fixture);
    a_context_moves_between_threads(fixture);
    releases_accept_nothing();
}
