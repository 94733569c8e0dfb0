// Vectors in the precision that atoms move in, which is double unless all is single.
#include "atoms/device_box.cl"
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

FUNCTION mixed3 widen(real3 a) {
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

// Returns what it has stored.
FUNCTION SplitPosition store_position(GLOBAL real4 *positions, GLOBAL float4 *corrections, int atom, mixed3 x,
                                      real charge) {
    SplitPosition stored = {narrow(x), make_real3(0, 0, 0)};
    positions[atom] = with_w(stored.rough, charge);
#if MIXED_PRECISION
    stored.correction = narrow(mixed3_minus(x, widen(stored.rough)));
    corrections[atom] = with_w(stored.correction, 0);
#endif
    return stored;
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
