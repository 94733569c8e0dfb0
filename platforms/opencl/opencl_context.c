#include "opencl/opencl_context.h"

#include "base/memory.h"
#include "nvidia/features.h"
#include "opencl/opencl_error.h"
#include "opencl/opencl_program.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

#define QUERY(device, name, value) CALL(clGetDeviceInfo, device, name, sizeof(value), &(value), NULL)

static Status find_device(int device_index, cl_platform_id *platform, cl_device_id *device) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    const cl_int listed = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (listed == CL_PLATFORM_NOT_FOUND_KHR)
        return status_fail(STATUS_UNSUPPORTED, "there is no OpenCL device %d: no driver is installed",
                           device_index);
    TRY(opencl_check("clGetPlatformIDs", listed));
    const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR, CL_DEVICE_TYPE_CPU};
    int seen = 0;
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
        for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
            cl_device_id devices[MAX_DEVICES];
            cl_uint count = 0;
            const cl_int found = clGetDeviceIDs(platforms[p], kinds[kind], MAX_DEVICES, devices, &count);
            if (found == CL_DEVICE_NOT_FOUND)
                continue;
            TRY(opencl_check("clGetDeviceIDs", found));
            for (cl_uint d = 0; d < count && d < MAX_DEVICES; d++)
                if (seen++ == device_index) {
                    *platform = platforms[p];
                    *device = devices[d];
                    return STATUS_OK;
                }
        }
    return status_fail(STATUS_UNSUPPORTED, "there is no OpenCL device %d, of %d", device_index, seen);
}

Status opencl_context_create(DeviceContext *context, int device_index) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    TRY(find_device(device_index, &platform, &device));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_int error = CL_SUCCESS;
    context->native = (DeviceHandle)clCreateContext(properties, 1, &device, NULL, NULL, &error);
    context->device = (DeviceHandle)device;
    return opencl_check("clCreateContext", error);
}

void opencl_context_destroy(DeviceContext *context) {
    (void)clReleaseContext((cl_context)context->native);
}

// `text` is for free(), after a failure too.
static Status query_text(cl_device_id device, cl_device_info name, char **text) {
    size_t bytes = 0;
    TRY(CALL(clGetDeviceInfo, device, name, 0, NULL, &bytes));
    TRY(ALLOCATE(*text, bytes + 1));
    return CALL(clGetDeviceInfo, device, name, bytes, *text, NULL);
}

static Status query_shortened_text(cl_device_id device, cl_device_info name, char *text, size_t size) {
    char *whole = NULL;
    const Status status = query_text(device, name, &whole);
    if (status == STATUS_OK)
        (void)snprintf(text, size, "%s", whole);
    free(whole);
    return status;
}

static Status describe_limits(cl_device_id device, DeviceInfo *info) {
    cl_device_type kind = 0;
    cl_uint compute_units = 0;
    size_t block_size = 0;
    cl_ulong local_bytes = 0, buffer_bytes = 0;
    TRY(QUERY(device, CL_DEVICE_TYPE, kind));
    TRY(QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, compute_units));
    TRY(QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, block_size));
    TRY(QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, local_bytes));
    TRY(QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, buffer_bytes));
    info->is_cpu = (kind & CL_DEVICE_TYPE_CPU) != 0;
    info->compute_units = (int)compute_units;
    info->max_block_size = (int)block_size;
    info->local_bytes = local_bytes;
    info->max_buffer_bytes = buffer_bytes;
    return STATUS_OK;
}

// An Intel GPU counts its execution units, of which 8 or 16 share the local memory and the blocks of what
// other GPUs call one compute unit. Older drivers don't say how many.
static Status join_execution_units(cl_device_id device, const char *extensions, DeviceInfo *info) {
    enum { INTEL = 0x8086, UNITS_IN_SUBSLICE = 0x4254 }; // older headers have no name for that query
    cl_uint vendor = 0, joined = 8;
    TRY(QUERY(device, CL_DEVICE_VENDOR_ID, vendor));
    if (vendor != INTEL || info->is_cpu)
        return STATUS_OK;
    if (strstr(extensions, "cl_intel_device_attribute_query"))
        TRY(QUERY(device, UNITS_IN_SUBSLICE, joined));
    if (joined > 0)
        info->compute_units = (info->compute_units + (int)joined - 1) / (int)joined;
    return STATUS_OK;
}

// Only NVIDIA and AMD say how many lanes run in step; elsewhere none can be counted on.
static Status describe_features(cl_device_id device, const char *extensions, DeviceInfo *info) {
    cl_uint width = 1, major = 0, minor = 0;
    if (strstr(extensions, "cl_nv_device_attribute_query")) {
        TRY(QUERY(device, CL_DEVICE_WARP_SIZE_NV, width));
        TRY(QUERY(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major));
        TRY(QUERY(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor));
    } else if (!info->is_cpu && strstr(extensions, "cl_amd_device_attribute_query")) {
        TRY(QUERY(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD, width));
    }
    info->subgroup_width = (int)width;
    describe_nvidia_features((int)(10 * major + minor), info);
    info->has_fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    info->has_int64_atomics = strstr(extensions, "cl_khr_int64_base_atomics") != NULL;
    return STATUS_OK;
}

Status opencl_context_describe(DeviceContext *context) {
    cl_device_id device = (cl_device_id)context->device;
    DeviceInfo *info = &context->info;
    char version[256], driver[256];
    TRY(query_shortened_text(device, CL_DEVICE_NAME, info->name, sizeof info->name));
    TRY(query_shortened_text(device, CL_DEVICE_VERSION, version, sizeof version));
    TRY(query_shortened_text(device, CL_DRIVER_VERSION, driver, sizeof driver));
    (void)snprintf(context->toolchain, sizeof context->toolchain, "%s\n%s\n%s\n%s\n", version, info->name,
                   driver, OPENCL_BUILD_OPTIONS);
    TRY(describe_limits(device, info));
    char *extensions = NULL;
    Status status = query_text(device, CL_DEVICE_EXTENSIONS, &extensions);
    if (status == STATUS_OK)
        status = describe_features(device, extensions, info);
    if (status == STATUS_OK)
        status = join_execution_units(device, extensions, info);
    free(extensions);
    return status;
}
