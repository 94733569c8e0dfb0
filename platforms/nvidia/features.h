// What NVIDIA's devices offer, under CUDA and OpenCL alike. dialect.cl beside this has the instructions.
#pragma once

#include "device/device.h"

// `capability` is zero for another vendor's device.
static inline void describe_nvidia_features(int capability, DeviceInfo *info) {
    info->nvidia_capability = capability;
    info->has_warp_primitives = info->has_device_fence = info->has_float_atomics = capability > 0;
    info->has_prefetch = info->has_approximate_math = capability > 0;
    info->has_vector_atomics = capability >= 90;
}
