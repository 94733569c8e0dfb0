// The dialect's optional features in PTX, which NVIDIA's CUDA and OpenCL compilers both take. A program has a
// HAS_ macro for each feature in DeviceInfo.

#if HAS_APPROXIMATE_MATH

FUNCTION float approximate_inverse_root(float value) {
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(value));
    return result;
}

// Each is within 1e-6, for an angle from -pi to pi and for a value near 1.
#define APPROXIMATE_FUNCTION(name, instruction)                                                              \
    FUNCTION float name(float value) {                                                                       \
        asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(value));                                            \
        return value;                                                                                        \
    }
APPROXIMATE_FUNCTION(approximate_cos, "cos")
APPROXIMATE_FUNCTION(approximate_sin, "sin")
APPROXIMATE_FUNCTION(approximate_log2, "lg2")

// From 0 to 1, in a modifier of the instruction before.
FUNCTION float saturated_float(float value) {
    asm("cvt.sat.ftz.f32.f32 %0, %0;" : "+f"(value));
    return value;
}

#endif

#if HAS_PREFETCH
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(GLOBAL_ADDRESS(address)))
#endif

#if HAS_DEVICE_FENCE
#define FENCE_DEVICE() asm volatile("membar.gl;" ::: "memory")
#endif

#if HAS_FLOAT_ATOMICS
FUNCTION void add_float(GLOBAL float *sum, float value) {
    asm volatile("red.global.add.f32 [%0], %1;" : : "l"(GLOBAL_ADDRESS(sum)), "f"(value));
}
#endif

#if HAS_VECTOR_ATOMICS
FUNCTION void add_floats_at_once(GLOBAL float4 *sum, float x, float y, float z) {
    asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(GLOBAL_ADDRESS(sum)), "f"(x), "f"(y), "f"(z), "f"(0.0f));
}
#endif

#if HAS_WARP_PRIMITIVES

#define SYNC_WARP() asm volatile("bar.warp.sync -1;" ::: "memory")

FUNCTION uint warp_ballot(bool vote) {
    uint mask;
    asm volatile("{.reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1;}"
                 : "=r"(mask)
                 : "r"((int)vote));
    return mask;
}

// The value of the lane whose number differs from this one's in the bits of `distance`.
FUNCTION float warp_swap_float(float value, int distance) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+f"(value) : "r"(distance));
    return value;
}

FUNCTION double warp_swap_double(double value, int distance) {
    asm volatile("{.reg .b32 l, h; mov.b64 {l, h}, %0; shfl.sync.bfly.b32 l, l, %1, 31, -1;"
                 "shfl.sync.bfly.b32 h, h, %1, 31, -1; mov.b64 %0, {l, h};}"
                 : "+d"(value)
                 : "r"(distance));
    return value;
}

#endif
