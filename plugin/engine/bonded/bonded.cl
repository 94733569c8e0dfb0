// Harmonic bonds and angles, and periodic torsions, with their forces. A thread takes one set of atoms,
// and a block only regroups its threads' atomics.
#include "bonded/arguments.h"
#include "kernel/relay.cl"

typedef struct Bonded {
    MEMBERS(BONDED_ARGUMENTS)
} Bonded;

typedef struct Result {
    int4 atoms; // negative for none
    real3 force[4];
    real energy;
} Result;

FUNCTION real3 vector_product(real3 a, real3 b) {
    return make_real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// U = k (r - r0)^2 / 2
FUNCTION void stretch(real3 bond, real4 term, Result *result) {
    const real length = sqrt(dot3(bond, bond)), excess = length - term.x;
    result->energy = term.y * excess * excess / 2;
    result->force[0] = times(bond, length > 0 ? term.y * excess / length : 0);
    result->force[1] = times(result->force[0], -1);
}

// U = k (theta - theta0)^2 / 2
// The bonds run from the first atom to the second, and from that to the third.
FUNCTION void bend(real3 first, real3 second, real4 term, Result *result) {
    const real3 normal = vector_product(second, first);
    const real first_square = dot3(first, first), second_square = dot3(second, second);
    // With an arm of no length there is no angle. Stock's GPU platforms then take pi.
    const bool lacks_arm = fmin(first_square, second_square) == 0;
    const real area = sqrt(dot3(normal, normal));
    const real excess = atan2(area, lacks_arm ? REAL(-1.0) : -dot3(first, second)) - term.x;
    result->energy = term.y * excess * excess / 2;
    if (lacks_arm)
        return;
    // A straight angle has no plane. OpenMM lets its force fade at the same area.
    const real slope = term.y * excess / fmax(area, REAL(1e-6));
    result->force[0] = times(vector_product(first, normal), slope / first_square);
    result->force[2] = times(vector_product(second, normal), slope / second_square);
    result->force[1] = times(plus(result->force[0], result->force[2]), -1);
}

FUNCTION real2 complex_product(real2 a, real2 b) {
    return MAKE(real2, a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The cosine and the sine of a multiple of an angle, from the angle's own.
FUNCTION real2 complex_power(real2 base, uint exponent) {
    real2 power = MAKE(real2, REAL(1.0), REAL(0.0));
    for (; exponent != 0; exponent >>= 1, base = complex_product(base, base))
        if (exponent & 1)
            power = complex_product(power, base);
    return power;
}

// U = sum of k (1 + cos(n phi - phase)) = sum of k + k cos(phase) cos(n phi) + k sin(phase) sin(n phi)
FUNCTION void twist(real3 first, real3 axis, real3 last, GLOBAL const real4 *terms, int count,
                    Result *result) {
    const real3 near = vector_product(first, axis), far = vector_product(axis, last);
    const real axis_square = dot3(axis, axis), length = sqrt(axis_square);
    const real near_square = dot3(near, near), far_square = dot3(far, far);
    const real scale = rsqrt(near_square) * rsqrt(far_square);
    // With three atoms in a line there is no angle. OpenMM then takes pi / 2, and so do we, without a force.
    const bool is_linear = fmin(near_square, far_square) < REAL(1e-30);
    const real2 angle = is_linear ? MAKE(real2, dot3(near, far), REAL(1.0))
                                  : MAKE(real2, dot3(near, far) * scale, length * dot3(first, far) * scale);
    real slope = 0;
    result->energy = 0;
    NO_UNROLL for (int i = 0; i < count; i++) {
        const real4 term = terms[i];
        const real2 multiple = complex_power(angle, (uint)term.w);
        result->energy += term.x + term.y * multiple.x + term.z * multiple.y;
        slope += term.w * (term.z * multiple.x - term.y * multiple.y);
    }
    if (is_linear)
        return;
    result->force[0] = times(near, slope * length / near_square);
    result->force[3] = times(far, -slope * length / far_square);
    const real3 passed = plus_times(times(result->force[0], -dot3(first, axis) / axis_square),
                                    result->force[3], dot3(last, axis) / axis_square);
    result->force[1] = minus(passed, result->force[0]);
    result->force[2] = times(plus(passed, result->force[3]), -1);
}

#define RELAYS_FORCES (RELAYS_SUMS && FLOAT_SUMS)

// All threads of a block call this.
FUNCTION void give_force(Bonded bonded, LOCAL ForceComponent *components, int atom, real3 force) {
    if (atom >= 0 && (bonded.outputs & ADDS_TO_OPENMM)) {
        ATOMIC_ADD_64(bonded.forces + atom, (int64)(force.x * FIXED_POINT_SCALE));
        ATOMIC_ADD_64(bonded.forces + atom + bonded.plane, (int64)(force.y * FIXED_POINT_SCALE));
        ATOMIC_ADD_64(bonded.forces + atom + 2 * bonded.plane, (int64)(force.z * FIXED_POINT_SCALE));
    }
#if RELAYS_FORCES
    if (bonded.outputs & ADDS_TO_SUMS) {
        stage_force(components, LOCAL_ID, atom, force, atom >= 0);
        SYNC_BLOCK();
        add_staged_forces(components, LOCAL_ID, BONDED_BLOCK, bonded.sums);
        SYNC_BLOCK();
    }
#elif FLOAT_SUMS
    if (atom >= 0 && (bonded.outputs & ADDS_TO_SUMS))
        add_force(bonded.sums, atom, force);
#endif
}

FUNCTION void interact(Bonded bonded, int index, Result *result) {
    const int4 atoms = bonded.atoms[index];
    const int2 span = bonded.spans[index];
    const real3 x0 = xyz(bonded.positions[atoms.x]), x1 = xyz(bonded.positions[atoms.y]),
                x2 = xyz(bonded.positions[max(atoms.z, 0)]), x3 = xyz(bonded.positions[max(atoms.w, 0)]);
    if (!((uint)bonded.force_groups >> (span.y & ((1 << FORCE_GROUP_BITS) - 1)) & 1))
        return;
    result->atoms = atoms;
    const int kind = span.y >> FORCE_GROUP_BITS & ((1 << KIND_BITS) - 1);
    if (kind == HARMONIC_BOND)
        stretch(minus(x1, x0), bonded.terms[span.x], result);
    else if (kind == HARMONIC_ANGLE)
        bend(minus(x1, x0), minus(x2, x1), bonded.terms[span.x], result);
    else
        twist(minus(x1, x0), minus(x2, x1), minus(x3, x2), bonded.terms + span.x,
              span.y >> (FORCE_GROUP_BITS + KIND_BITS), result);
}

SIZED_KERNEL(BONDED_BLOCK, 4)
void add_bonded(PARAMETERS(BONDED_ARGUMENTS)) {
    SHARED ForceComponent components[RELAYS_FORCES ? 3 * BONDED_BLOCK : 1];
    const Bonded bonded = {NAMES(BONDED_ARGUMENTS)};
    mixed energy = 0;
    NO_UNROLL for (int first = BLOCK_ID * BONDED_BLOCK; first < count; first += GLOBAL_SIZE) {
        Result result = {MAKE(int4, -1, -1, -1, -1)};
        if (first + LOCAL_ID < count)
            interact(bonded, first + LOCAL_ID, &result);
        give_force(bonded, components, result.atoms.x, result.force[0]);
        give_force(bonded, components, result.atoms.y, result.force[1]);
        give_force(bonded, components, result.atoms.z, result.force[2]);
        give_force(bonded, components, result.atoms.w, result.force[3]);
        energy += result.energy;
    }
    if (outputs & ADDS_ENERGY)
        energies[GLOBAL_ID] += energy;
}
