// The backend's functions that build programs and launch kernels.
#pragma once

#include "device/backend.h"

// No finite-math option: kernels must see NaN. -w, since some drivers print warnings to the terminal.
#define OPENCL_BUILD_OPTIONS "-cl-mad-enable -w"

Status opencl_program_compile(DeviceProgram *program, const char *text, DeviceBinary *binary);
Status opencl_program_load(DeviceProgram *program, DeviceBinary binary);
void opencl_program_destroy(DeviceProgram *program);
Status opencl_kernel_create(DeviceKernel *kernel, DeviceProgram *program);
void opencl_kernel_destroy(DeviceKernel *kernel);
Status opencl_launch(DeviceKernel *kernel, DeviceStream *stream, size_t blocks, int block_size,
                     const DeviceArgument *arguments, size_t argument_count);
