// What NVIDIA's devices offer, under CUDA and OpenCL alike. dialect.cl beside this has the instructions.
#pragma once

#include "device/device.h"

static inline int nvidia_resident_blocks(int capability) {
    if (capability == 75 || capability == 86 || capability == 87 || capability == 88)
        return 16;
    return capability == 89 || capability >= 110 ? 24 : 32;
}

static inline size_t nvidia_local_kilobytes(int capability) {
    if (capability < 80)
        return 64;
    if (capability == 80 || capability == 87)
        return 164;
    return capability >= 90 && capability < 120 ? 228 : 100;
}

// `capability` is zero for another vendor's device.
static inline void describe_nvidia_features(int capability, DeviceInfo *info) {
    info->nvidia_capability = capability;
    info->max_resident_blocks = capability > 0 ? nvidia_resident_blocks(capability) : 0;
    info->unit_local_bytes = capability > 0 ? nvidia_local_kilobytes(capability) << 10 : 0;
    info->has_warp_primitives = info->has_device_fence = info->has_float_atomics = capability > 0;
    info->has_prefetch = info->has_approximate_math = info->has_predication = capability > 0;
    info->has_half_pairs = info->has_async_copies = capability >= 80;
    info->has_vector_atomics = capability >= 90;
}
