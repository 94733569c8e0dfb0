#include "opencl/opencl_program.h"

#include "base/memory.h"
#include "opencl/opencl_error.h"
#include "opencl/opencl_stream.h"

#include <stdlib.h>
#include <string.h>

// What the driver holds for an argument. Zero bytes: not known.
typedef struct HeldArgument {
    size_t bytes;
    char value[248];
} HeldArgument;

// What a DeviceKernel's handle points to.
typedef struct Kernel {
    cl_kernel native;
    cl_uint argument_count;
    uint64_t buffers_freed; // the context's count at the latest launch
    HeldArgument held[DEVICE_MAX_ARGUMENTS];
} Kernel;

static Status fail_with_log(cl_program program, cl_device_id device, cl_int error) {
    size_t bytes = 0;
    char *log = NULL;
    TRY(CALL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes));
    TRY(ALLOCATE(log, bytes + 1));
    Status status = CALL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    if (status == STATUS_OK) {
        status = opencl_fail("clBuildProgram", error);
        status = status_fail(status, "%s\n%s", status_message(), log);
    }
    free(log);
    return status;
}

// A program made from source has a place for the binary of each device of its context.
static Status take_binary(cl_program program, cl_device_id device, DeviceBinary *binary) {
    enum { MAX_DEVICES = 64 };
    cl_device_id devices[MAX_DEVICES] = {0};
    size_t sizes[MAX_DEVICES] = {0};
    char *places[MAX_DEVICES] = {0};
    size_t list_bytes = 0;
    TRY(CALL(clGetProgramInfo, program, CL_PROGRAM_DEVICES, sizeof devices, devices, &list_bytes));
    const size_t count = list_bytes / sizeof(cl_device_id);
    TRY(CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL));
    size_t ours = 0;
    while (ours + 1 < count && devices[ours] != device)
        ours++;
    TRY(ALLOCATE(places[ours], sizes[ours]));
    *binary = (DeviceBinary){.data = places[ours], .bytes = sizes[ours]};
    return CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, count * sizeof *places, places, NULL);
}

// Takes over `native`. `binary` may be NULL.
static Status build(DeviceProgram *program, cl_program native, DeviceBinary *binary) {
    cl_device_id device = (cl_device_id)program->context->device;
    const cl_int error = clBuildProgram(native, 1, &device, OPENCL_BUILD_OPTIONS, NULL, NULL);
    Status status = error == CL_SUCCESS ? STATUS_OK : fail_with_log(native, device, error);
    if (status == STATUS_OK && binary)
        status = take_binary(native, device, binary);
    if (status == STATUS_OK)
        program->native = (DeviceHandle)native;
    else
        (void)clReleaseProgram(native);
    return status;
}

Status opencl_program_compile(DeviceProgram *program, const char *text, DeviceBinary *binary) {
    cl_int error = CL_SUCCESS;
    cl_program native =
        clCreateProgramWithSource((cl_context)program->context->native, 1, &text, NULL, &error);
    TRY(opencl_check("clCreateProgramWithSource", error));
    return build(program, native, binary);
}

Status opencl_program_load(DeviceProgram *program, DeviceBinary binary) {
    cl_device_id device = (cl_device_id)program->context->device;
    const unsigned char *data = (const unsigned char *)binary.data;
    cl_int error = CL_SUCCESS;
    cl_program native = clCreateProgramWithBinary((cl_context)program->context->native, 1, &device,
                                                  &binary.bytes, &data, NULL, &error);
    TRY(opencl_check("clCreateProgramWithBinary", error));
    return build(program, native, NULL);
}

void opencl_program_destroy(DeviceProgram *program) {
    (void)clReleaseProgram((cl_program)program->native);
}

Status opencl_kernel_create(DeviceKernel *kernel, DeviceProgram *program) {
    Kernel *made = NULL;
    TRY(ALLOCATE(made, 1));
    kernel->native = (DeviceHandle)made;
    cl_int error = CL_SUCCESS;
    made->native = clCreateKernel((cl_program)program->native, kernel->name, &error);
    Status status = opencl_check("clCreateKernel", error);
    if (status == STATUS_OK)
        status = CALL(clGetKernelInfo, made->native, CL_KERNEL_NUM_ARGS, sizeof made->argument_count,
                      &made->argument_count, NULL);
    if (status != STATUS_OK)
        opencl_kernel_destroy(kernel);
    return status;
}

void opencl_kernel_destroy(DeviceKernel *kernel) {
    Kernel *own = (Kernel *)kernel->native;
    if (own->native)
        (void)clReleaseKernel(own->native);
    free(own);
}

static Status set_argument(Kernel *kernel, const DeviceContext *context, cl_uint index,
                           DeviceArgument argument) {
    HeldArgument *held = &kernel->held[index];
    const DeviceBuffer *buffer = argument.buffer;
    const void *value = buffer ? &buffer->native : argument.value;
    const size_t bytes = buffer ? sizeof(cl_mem) : argument.bytes;
    // An equal cl_mem can be a new buffer at a freed one's address, and only our own frees are counted.
    const bool comparable = buffer ? !buffer->native || (!buffer->borrowed && buffer->context == context)
                                   : bytes > 0 && bytes <= sizeof held->value;
    const bool maybe_reused = buffer && kernel->buffers_freed != context->buffers_freed;
    if (comparable && !maybe_reused && held->bytes == bytes && memcmp(held->value, value, bytes) == 0)
        return STATUS_OK;
    held->bytes = 0;
    const Status status = CALL(clSetKernelArg, kernel->native, index, bytes, value);
    if (status != STATUS_OK)
        return status_fail(status, "argument %u: %s", index, status_message());
    if (comparable) {
        held->bytes = bytes;
        memcpy(held->value, value, bytes);
    }
    return STATUS_OK;
}

Status opencl_launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count) {
    Kernel *own = (Kernel *)kernel->native;
    if (argument_count != own->argument_count)
        return status_fail(STATUS_INVALID, "it takes %u arguments, not %zu", own->argument_count,
                           argument_count);
    for (cl_uint i = 0; i < own->argument_count; i++)
        TRY(set_argument(own, kernel->context, i, arguments[i]));
    own->buffers_freed = kernel->context->buffers_freed;
    const size_t local = (size_t)block_size, global = blocks * local;
    return CALL(clEnqueueNDRangeKernel, opencl_queue_for_work(stream), own->native, 1, NULL, &global, &local,
                0, NULL, NULL);
}
