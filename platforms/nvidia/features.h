// What NVIDIA's devices offer, under CUDA and OpenCL alike. dialect.cl beside this has the instructions.
#pragma once

#include "device/device.h"

static inline int nvidia_resident_blocks(int capability) {
    if (capability == 75 || capability == 86 || capability == 87 || capability == 88)
        return 16;
    return capability == 89 || capability >= 110 ? 24 : 32;
}

// `capability` is zero for another vendor's device.
static inline void describe_nvidia_features(int capability, DeviceInfo *info) {
    info->nvidia_capability = capability;
    info->max_resident_blocks = capability > 0 ? nvidia_resident_blocks(capability) : 0;
    info->has_warp_primitives = info->has_device_fence = info->has_float_atomics = capability > 0;
    info->has_prefetch = info->has_approximate_math = capability > 0;
    info->has_vector_atomics = capability >= 90;
}
