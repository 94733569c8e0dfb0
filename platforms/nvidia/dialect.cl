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
// These two are within two units of the last place.
APPROXIMATE_FUNCTION(approximate_exp2, "ex2")
APPROXIMATE_FUNCTION(approximate_inverse, "rcp")

FUNCTION float saturated_multiply_add_floats(float a, float b, float sum) {
    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %0;" : "+f"(sum) : "f"(a), "f"(b));
    return sum;
}

#endif

#if HAS_PREDICATION
// One instruction, where the compiler would make a second to select the result.
FUNCTION float multiply_add_if(bool condition, float a, float b, float sum) {
    asm("{.reg .pred p; setp.ne.s32 p, %1, 0; @p fma.rn.ftz.f32 %0, %2, %3, %0;}"
        : "+f"(sum)
        : "r"((int)condition), "f"(a), "f"(b));
    return sum;
}

// Whether `value < limit` and none of the bits is set. The compiler would take one more instruction.
FUNCTION bool is_below_unless(float value, float limit, uint bits) {
    int result;
    asm("{.reg .pred p; setp.eq.u32 p, %3, 0; setp.lt.and.ftz.f32 p, %1, %2, p; selp.s32 %0, 1, 0, p;}"
        : "=r"(result)
        : "f"(value), "f"(limit), "r"(bits));
    return result != 0;
}

// The compiler forgets what it knew of the value.
FUNCTION uint concealed(uint value) {
    asm("" : "+r"(value));
    return value;
}
#endif

#if HAS_HALF_PAIRS

// Two numbers of 16 bits in a word. Each operation rounds to the nearest.
FUNCTION uint halves_of(float first, float second) {
    uint halves;
    asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(halves) : "f"(first), "f"(second));
    return halves;
}

FUNCTION float2 floats_of_halves(uint halves) {
    float first, second;
    asm("{.reg .b16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}"
        : "=f"(first), "=f"(second)
        : "r"(halves));
    return MAKE(float2, first, second);
}

FUNCTION uint multiply_add_halves(uint a, uint b, uint sum) {
    asm("fma.rn.f16x2 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

// These two pass over a NaN.
FUNCTION uint least_halves(uint a, uint b) {
    asm("min.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

FUNCTION uint most_halves(uint a, uint b) {
    asm("max.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

#endif

#if HAS_ASYNC_COPIES
// Four aligned words. They have arrived once the same thread has waited for its copies.
#define START_COPY(to, from)                                                                                 \
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(LOCAL_ADDRESS(to)),                       \
                 "l"(GLOBAL_ADDRESS(from)))
#define WAIT_FOR_COPIES() asm volatile("cp.async.wait_all;" ::: "memory")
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

// The first lane's value. The compiler then knows that all lanes have the same.
FUNCTION int warp_first(int value) {
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(value));
    return value;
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
