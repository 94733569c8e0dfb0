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

typedef struct Wide {
    mixed x, y, z;
} Wide;

FUNCTION Wide wide(mixed x, mixed y, mixed z) {
    const Wide result = {x, y, z};
    return result;
}

FUNCTION Wide wide_of(mixed4 a) {
    return wide(a.x, a.y, a.z);
}

FUNCTION mixed4 wide_with(Wide a, mixed w) {
    return MAKE(mixed4, a.x, a.y, a.z, w);
}

FUNCTION Wide wide_plus(Wide a, Wide b) {
    return wide(a.x + b.x, a.y + b.y, a.z + b.z);
}

FUNCTION Wide wide_minus(Wide a, Wide b) {
    return wide(a.x - b.x, a.y - b.y, a.z - b.z);
}

FUNCTION Wide wide_times(Wide a, mixed factor) {
    return wide(a.x * factor, a.y * factor, a.z * factor);
}

FUNCTION Wide wide_plus_times(Wide a, Wide b, mixed factor) {
    return wide(b.x * factor + a.x, b.y * factor + a.y, b.z * factor + a.z);
}

FUNCTION mixed wide_inner(Wide a, Wide b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FUNCTION Wide wide_cross(Wide a, Wide b) {
    return wide(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Three vectors, or the rows of a matrix.
typedef struct Three {
    Wide a, b, c;
} Three;

FUNCTION Wide solve_three(const Three *rows, Wide wanted) {
    const Wide first = wide_cross(rows->b, rows->c);
    Wide sum = wide_times(first, wanted.x);
    sum = wide_plus_times(sum, wide_cross(rows->c, rows->a), wanted.y);
    sum = wide_plus_times(sum, wide_cross(rows->a, rows->b), wanted.z);
    return wide_times(sum, 1 / wide_inner(rows->a, first));
}

// In mixed precision, the host keeps a position as the sum of two floats.
FUNCTION Wide corrected(real4 position, GLOBAL const float4 *corrections, int atom) {
    const Wide rough = wide(position.x, position.y, position.z);
#if MIXED_PRECISION
    const float4 correction = corrections[atom];
    return wide_plus(rough, wide(correction.x, correction.y, correction.z));
#else
    return rough;
#endif
}

FUNCTION void store_position(GLOBAL real4 *positions, GLOBAL float4 *corrections, int atom, Wide x,
                             real charge) {
    const real4 rough = MAKE(real4, (real)x.x, (real)x.y, (real)x.z, charge);
    positions[atom] = rough;
#if MIXED_PRECISION
    corrections[atom] =
        MAKE(float4, (float)(x.x - rough.x), (float)(x.y - rough.y), (float)(x.z - rough.z), 0.0f);
#endif
}

// Gives every thread the sum over its group of `size` threads, always in the same order.
FUNCTION Wide group_total(LOCAL Wide *scratch, int size, Wide value) {
    scratch[LOCAL_ID] = value;
    SYNC_GROUP();
    if (LOCAL_ID < 8) {
        for (int i = LOCAL_ID + 8; i < size; i += 8)
            value = wide_plus(value, scratch[i]);
        scratch[LOCAL_ID] = value;
    }
    SYNC_GROUP();
    Wide total = scratch[0];
    for (int i = 1; i < 8; i++)
        total = wide_plus(total, scratch[i]);
    return total;
}

// The velocity of the centre of mass is a sum of integers, so that its order does not matter. Of two sums,
// one is in use and the other zero; the move that has read them passes the turn on.
#define MOMENTUM_SCALE MIXED(1099511627776.0)
#define MOMENTUM_TURN 6
