// Where kernels add up the force on each sorted atom.
#include "kernel/prelude.cl"

#define FIXED_POINT_SCALE REAL(4294967296.0)

// Short of OpenMM's range, which leaves room for its other forces, and lets a minimizer see a clash.
FUNCTION real saturated_force(real force) {
    return clamped(force, REAL(-2e9), REAL(2e9));
}

FUNCTION int64 to_openmm_force(real force) {
    return (int64)(saturated_force(force) * FIXED_POINT_SCALE);
}

#if FLOAT_SUMS

typedef float4 ForceSum;

#define SUM_WORDS 4

// `word` is the slot times SUM_WORDS, plus the axis.
FUNCTION void add_component(GLOBAL ForceSum *sums, uint word, real value) {
    add_float((GLOBAL float *)sums + word, value);
}

FUNCTION real3 peek_force(GLOBAL const ForceSum *sums, int slot) {
    return xyz(sums[slot]);
}

FUNCTION void clear_force(GLOBAL ForceSum *sums, int slot) {
    sums[slot] = MAKE(float4, 0.0f, 0.0f, 0.0f, 0.0f);
}

FUNCTION bool is_clear(ForceSum sum) {
    return sum.x == 0 && sum.y == 0 && sum.z == 0;
}

#else

// Integer sums don't depend on their order. A clash goes to the coarse sum, so that neither can wrap.
typedef struct ForceSum {
    int64 fine[3], coarse[3];
} ForceSum;

#define FINE_LIMIT REAL(1048576.0)
#define COARSE_LIMIT REAL(1e15)

#define SUM_WORDS 6

FUNCTION void add_component(GLOBAL ForceSum *sums, uint word, real value) {
    const bool fine = fabs(value) < FINE_LIMIT;
    const real scaled = fine ? value * FIXED_POINT_SCALE : clamped(value, -COARSE_LIMIT, COARSE_LIMIT);
    ATOMIC_ADD_64((GLOBAL int64 *)sums + (fine ? word : word + 3), (int64)scaled);
}

FUNCTION real3 peek_force(GLOBAL const ForceSum *sums, int slot) {
    const ForceSum sum = sums[slot];
    return plus_times(make_real3((real)sum.coarse[0], (real)sum.coarse[1], (real)sum.coarse[2]),
                      make_real3((real)sum.fine[0], (real)sum.fine[1], (real)sum.fine[2]),
                      1 / FIXED_POINT_SCALE);
}

FUNCTION void clear_force(GLOBAL ForceSum *sums, int slot) {
    const ForceSum zero = {{0, 0, 0}, {0, 0, 0}};
    sums[slot] = zero;
}

FUNCTION bool is_clear(ForceSum sum) {
    return (sum.fine[0] | sum.fine[1] | sum.fine[2] | sum.coarse[0] | sum.coarse[1] | sum.coarse[2]) == 0;
}

#endif

FUNCTION void add_force(GLOBAL ForceSum *sums, int slot, real3 force) {
#if VECTOR_ATOMICS
    add_floats_at_once(sums + slot, force.x, force.y, force.z);
#else
    add_component(sums, slot * SUM_WORDS, force.x);
    add_component(sums, slot * SUM_WORDS + 1, force.y);
    add_component(sums, slot * SUM_WORDS + 2, force.z);
#endif
}

// A store to a place whose load is still on its way holds up the whole compute unit. The test makes this
// thread wait instead, and other kernels that clear what they read do the same.
FUNCTION real3 take_force(GLOBAL ForceSum *sums, int slot) {
    const real3 force = peek_force(sums, slot);
    if (!is_clear(sums[slot]))
        clear_force(sums, slot);
    return force;
}

FUNCTION void add_unless_zero(GLOBAL ForceSum *sums, int slot, real3 value) {
    if (value.x != 0 || value.y != 0 || value.z != 0)
        add_force(sums, slot, value);
}
