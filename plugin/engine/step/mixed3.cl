// Vectors in the precision that atoms move in, which is double unless all is single.
#include "kernel/prelude.cl"
#include "step/layout.h"

#if DOUBLE_PRECISION || MIXED_PRECISION
typedef double4 mixed4;
#define MIXED(literal) literal
#else
typedef float4 mixed4;
#define MIXED(literal) literal##f
#endif

FUNCTION mixed3 make_mixed3(mixed x, mixed y, mixed z) {
    const mixed3 result = {x, y, z};
    return result;
}

FUNCTION mixed3 mixed3_of(mixed4 a) {
    return make_mixed3(a.x, a.y, a.z);
}

FUNCTION mixed4 mixed3_with(mixed3 a, mixed w) {
    return MAKE(mixed4, a.x, a.y, a.z, w);
}

FUNCTION mixed3 mixed3_plus(mixed3 a, mixed3 b) {
    return make_mixed3(a.x + b.x, a.y + b.y, a.z + b.z);
}

FUNCTION mixed3 mixed3_minus(mixed3 a, mixed3 b) {
    return make_mixed3(a.x - b.x, a.y - b.y, a.z - b.z);
}

FUNCTION mixed3 mixed3_times(mixed3 a, mixed factor) {
    return make_mixed3(a.x * factor, a.y * factor, a.z * factor);
}

FUNCTION mixed3 mixed3_plus_times(mixed3 a, mixed3 b, mixed factor) {
    return make_mixed3(b.x * factor + a.x, b.y * factor + a.y, b.z * factor + a.z);
}

FUNCTION mixed mixed3_dot(mixed3 a, mixed3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FUNCTION mixed3 mixed3_cross(mixed3 a, mixed3 b) {
    return make_mixed3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Matrix3 vectors, or the rows of a matrix.
typedef struct Matrix3 {
    mixed3 a, b, c;
} Matrix3;

FUNCTION mixed3 solve_matrix3(const Matrix3 *rows, mixed3 wanted) {
    const mixed3 first = mixed3_cross(rows->b, rows->c);
    mixed3 sum = mixed3_times(first, wanted.x);
    sum = mixed3_plus_times(sum, mixed3_cross(rows->c, rows->a), wanted.y);
    sum = mixed3_plus_times(sum, mixed3_cross(rows->a, rows->b), wanted.z);
    return mixed3_times(sum, 1 / mixed3_dot(rows->a, first));
}

// In mixed precision, OpenMM keeps a position as the sum of two floats.
FUNCTION mixed3 corrected(real4 position, GLOBAL const float4 *corrections, int atom) {
    const mixed3 rough = make_mixed3(position.x, position.y, position.z);
#if MIXED_PRECISION
    const float4 correction = corrections[atom];
    return mixed3_plus(rough, make_mixed3(correction.x, correction.y, correction.z));
#else
    return rough;
#endif
}

FUNCTION void store_position(GLOBAL real4 *positions, GLOBAL float4 *corrections, int atom, mixed3 x,
                             real charge) {
    const real4 rough = MAKE(real4, (real)x.x, (real)x.y, (real)x.z, charge);
    positions[atom] = rough;
#if MIXED_PRECISION
    corrections[atom] =
        MAKE(float4, (float)(x.x - rough.x), (float)(x.y - rough.y), (float)(x.z - rough.z), 0.0f);
#endif
}

// Gives every thread the sum over its block of `size` threads, always in the same order.
FUNCTION mixed3 block_total(LOCAL mixed3 *scratch, int size, mixed3 value) {
    scratch[LOCAL_ID] = value;
    SYNC_BLOCK();
    if (LOCAL_ID < 8) {
        for (int i = LOCAL_ID + 8; i < size; i += 8)
            value = mixed3_plus(value, scratch[i]);
        scratch[LOCAL_ID] = value;
    }
    SYNC_BLOCK();
    mixed3 total = scratch[0];
    for (int i = 1; i < 8; i++)
        total = mixed3_plus(total, scratch[i]);
    return total;
}

// The velocity of the centre of mass is a sum of integers, so that its order does not matter. Of two sums,
// one is in use and the other zero; the update that has read them passes the turn on.
#define MOMENTUM_SCALE MIXED(1099511627776.0)
#define MOMENTUM_TURN 6
