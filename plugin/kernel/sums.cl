// Where kernels add up the force on each sorted atom.
#include "kernel/prelude.cl"

#define FIXED_POINT_SCALE REAL(4294967296.0)

#if FLOAT_SUMS

typedef float4 ForceSum;

FUNCTION void add_force(GLOBAL ForceSum *sums, int slot, Vec force) {
#if VECTOR_ATOMICS
    add_floats_at_once(sums + slot, force.x, force.y, force.z);
#else
    add_floats_in_turn(sums + slot, force.x, force.y, force.z);
#endif
}

FUNCTION Vec peek_force(GLOBAL const ForceSum *sums, int slot) {
    return xyz(sums[slot]);
}

FUNCTION void clear_force(GLOBAL ForceSum *sums, int slot) {
    sums[slot] = MAKE(float4, 0.0f, 0.0f, 0.0f, 0.0f);
}

#else

// Integer sums don't depend on their order. A clash goes to the coarse sum, so that neither can wrap.
typedef struct ForceSum {
    int64 fine[3], coarse[3];
} ForceSum;

#define FINE_LIMIT REAL(1048576.0)
#define COARSE_LIMIT REAL(1e15)

FUNCTION void add_force(GLOBAL ForceSum *sums, int slot, Vec force) {
    const bool fine = inner(force, force) < FINE_LIMIT * FINE_LIMIT;
    if (fine)
        force = times(force, FIXED_POINT_SCALE);
    else
        force = least(most(force, vec(-COARSE_LIMIT, -COARSE_LIMIT, -COARSE_LIMIT)),
                      vec(COARSE_LIMIT, COARSE_LIMIT, COARSE_LIMIT));
    GLOBAL int64 *sum = fine ? sums[slot].fine : sums[slot].coarse;
    ATOMIC_ADD_64(sum, (int64)force.x);
    ATOMIC_ADD_64(sum + 1, (int64)force.y);
    ATOMIC_ADD_64(sum + 2, (int64)force.z);
}

FUNCTION Vec peek_force(GLOBAL const ForceSum *sums, int slot) {
    const ForceSum sum = sums[slot];
    return plus_times(vec((real)sum.coarse[0], (real)sum.coarse[1], (real)sum.coarse[2]),
                      vec((real)sum.fine[0], (real)sum.fine[1], (real)sum.fine[2]), 1 / FIXED_POINT_SCALE);
}

FUNCTION void clear_force(GLOBAL ForceSum *sums, int slot) {
    const ForceSum zero = {{0, 0, 0}, {0, 0, 0}};
    sums[slot] = zero;
}

#endif

FUNCTION Vec take_force(GLOBAL ForceSum *sums, int slot) {
    const Vec force = peek_force(sums, slot);
    clear_force(sums, slot);
    return force;
}

FUNCTION void add_unless_zero(GLOBAL ForceSum *sums, int slot, Vec value) {
    if (value.x != 0 || value.y != 0 || value.z != 0)
        add_force(sums, slot, value);
}
