// Types and arithmetic for every kernel. `real` holds positions and forces; `mixed` holds sums of energy.
#include "kernel/arguments.cl"

#if DOUBLE_PRECISION
typedef double real;
typedef double2 real2;
typedef double4 real4;
#define REAL(literal) literal
#else
typedef float real;
typedef float2 real2;
typedef float4 real4;
#define REAL(literal) literal##f
#endif

#if DOUBLE_PRECISION || MIXED_PRECISION
typedef double mixed;
#else
typedef float mixed;
#endif

// Double in every precision, on a device that has doubles. OpenMM's CustomIntegrator computes in it.
#if HAS_DOUBLES
typedef double precise;
#define PRECISE(literal) literal
#else
typedef float precise;
#define PRECISE(literal) literal##f
#endif

// The first statement of a kernel that does some work before AWAIT_INPUTS(), if the condition holds. That
// work may read nothing that the launches just before it write. Those have passed their own wait, unless they
// trail.
#define READ_AHEAD_IF(condition)                                                                             \
    if (!(condition)) {                                                                                      \
        AWAIT_INPUTS();                                                                                      \
    }

// The first statement of a kernel that may trail (see stages.h), and its last. One block is enough to wait.
#define START_TRAILING_IF(trails)                                                                            \
    if (trails) {                                                                                            \
        RELEASE_NEXT_LAUNCH();                                                                               \
    }
#define END_TRAILING()                                                                                       \
    if (BLOCK_ID == BLOCK_COUNT - 1) {                                                                       \
        AWAIT_INPUTS();                                                                                      \
    }

#define QUIET_NAN BITS_FLOAT(0x7fc00000u)
#define TWO_PI REAL(6.283185307179586)

typedef struct real3 {
    real x, y, z;
} real3;

typedef struct mixed3 {
    mixed x, y, z;
} mixed3;

FUNCTION real3 make_real3(real x, real y, real z) {
    const real3 result = {x, y, z};
    return result;
}

FUNCTION real3 xyz(real4 a) {
    return make_real3(a.x, a.y, a.z);
}

FUNCTION real component(real3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

FUNCTION real4 with_w(real3 a, real w) {
    return MAKE(real4, a.x, a.y, a.z, w);
}

FUNCTION real3 plus(real3 a, real3 b) {
    return make_real3(a.x + b.x, a.y + b.y, a.z + b.z);
}

FUNCTION real3 minus(real3 a, real3 b) {
    return make_real3(a.x - b.x, a.y - b.y, a.z - b.z);
}

FUNCTION real3 times(real3 a, real factor) {
    return make_real3(a.x * factor, a.y * factor, a.z * factor);
}

FUNCTION real3 plus_times(real3 a, real3 b, real factor) {
    return make_real3(b.x * factor + a.x, b.y * factor + a.y, b.z * factor + a.z);
}

FUNCTION real3 least(real3 a, real3 b) {
    return make_real3(fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z));
}

FUNCTION real3 most(real3 a, real3 b) {
    return make_real3(fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z));
}

FUNCTION real3 absolute(real3 a) {
    return make_real3(fabs(a.x), fabs(a.y), fabs(a.z));
}

FUNCTION real dot3(real3 a, real3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// NaN gives `low`.
FUNCTION real clamped(real value, real low, real high) {
    return fmin(fmax(value, low), high);
}

FUNCTION int divide_up(int value, int divisor) {
    return (value + divisor - 1) / divisor;
}

// Division in floats, which is exact for numbers below a million.
FUNCTION int small_quotient(int value, float inverse_divisor) {
    return (int)(((float)value + 0.5f) * inverse_divisor);
}

FUNCTION real inverse_root(real value) {
#if HAS_APPROXIMATE_MATH && !DOUBLE_PRECISION
    return approximate_inverse_root(value);
#else
    return rsqrt(value);
#endif
}

#define PREFETCH_WORDS 32

// Starts to bring a cache line from memory, where the device has an instruction for it.
FUNCTION void prefetch_line(GLOBAL const uint *address) {
#if HAS_PREFETCH
    PREFETCH(address);
#endif
}

// a b + sum, clamped from 0 to 1.
FUNCTION real saturated_multiply_add(real a, real b, real sum) {
#if HAS_APPROXIMATE_MATH && !DOUBLE_PRECISION
    return saturated_multiply_add_floats(a, b, sum);
#else
    return clamped(a * b + sum, 0, 1);
#endif
}
