// Harmonic bonds and angles, and periodic torsions, with a thread for each set of atoms.
#include "bonded/arguments.h"
#include "kernel/relay.cl"

typedef struct Bonded {
    MEMBERS(BONDED_ARGUMENTS)
} Bonded;

typedef struct Result {
    int4 atoms; // negative for none
    Vec force[4];
    real energy;
} Result;

FUNCTION Vec vector_product(Vec a, Vec b) {
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FUNCTION void stretch(Vec bond, real4 term, Result *result) {
    const real length = sqrt(inner(bond, bond)), excess = length - term.x;
    result->energy = term.y * excess * excess / 2;
    result->force[0] = times(bond, length > 0 ? term.y * excess / length : 0);
    result->force[1] = times(result->force[0], -1);
}

// The bonds run from the first atom to the second, and from that to the third.
FUNCTION void bend(Vec first, Vec second, real4 term, Result *result) {
    const Vec normal = vector_product(second, first);
    const real area = sqrt(inner(normal, normal)), excess = atan2(area, -inner(first, second)) - term.x;
    // A straight angle has no plane. OpenMM lets its force fade at the same area.
    const real slope = term.y * excess / fmax(area, REAL(1e-6));
    result->energy = term.y * excess * excess / 2;
    result->force[0] = times(vector_product(first, normal), slope / inner(first, first));
    result->force[2] = times(vector_product(second, normal), slope / inner(second, second));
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

FUNCTION void twist(Vec first, Vec axis, Vec last, GLOBAL const real4 *terms, int count, Result *result) {
    const Vec near = vector_product(first, axis), far = vector_product(axis, last);
    const real axis_square = inner(axis, axis), length = sqrt(axis_square);
    const real near_square = inner(near, near), far_square = inner(far, far);
    const real scale = rsqrt(near_square) * rsqrt(far_square);
    const real2 angle = MAKE(real2, inner(near, far) * scale, length * inner(first, far) * scale);
    real slope = 0;
    result->energy = 0;
    NO_UNROLL for (int i = 0; i < count; i++) {
        const real4 term = terms[i];
        const real2 multiple = complex_power(angle, (uint)term.w);
        result->energy += term.x + term.y * multiple.x + term.z * multiple.y;
        slope += term.w * (term.z * multiple.x - term.y * multiple.y);
    }
    result->force[0] = times(near, slope * length / near_square);
    result->force[3] = times(far, -slope * length / far_square);
    const Vec passed = plus_times(times(result->force[0], -inner(first, axis) / axis_square),
                                  result->force[3], inner(last, axis) / axis_square);
    result->force[1] = minus(passed, result->force[0]);
    result->force[2] = times(plus(passed, result->force[3]), -1);
}

#define RELAYS_FORCES (RELAYS_SUMS && FLOAT_SUMS)

// All threads of a group call this.
FUNCTION void give_force(Bonded bonded, LOCAL Parcel *parcels, int atom, Vec force) {
    if (atom >= 0 && (bonded.outputs & ADDS_TO_HOST)) {
        ATOMIC_ADD_64(bonded.forces + atom, (int64)(force.x * FIXED_POINT_SCALE));
        ATOMIC_ADD_64(bonded.forces + atom + bonded.plane, (int64)(force.y * FIXED_POINT_SCALE));
        ATOMIC_ADD_64(bonded.forces + atom + 2 * bonded.plane, (int64)(force.z * FIXED_POINT_SCALE));
    }
#if RELAYS_FORCES
    if (bonded.outputs & ADDS_TO_SUMS) {
        post_force(parcels, LOCAL_ID, atom, force, atom >= 0);
        SYNC_GROUP();
        deliver_forces(parcels, LOCAL_ID, BONDED_GROUP, bonded.sums);
        SYNC_GROUP();
    }
#elif FLOAT_SUMS
    if (atom >= 0 && (bonded.outputs & ADDS_TO_SUMS))
        add_force(bonded.sums, atom, force);
#endif
}

FUNCTION void interact(Bonded bonded, int index, Result *result) {
    const int4 atoms = bonded.atoms[index];
    const int2 span = bonded.spans[index];
    const Vec x0 = xyz(bonded.positions[atoms.x]), x1 = xyz(bonded.positions[atoms.y]),
              x2 = xyz(bonded.positions[max(atoms.z, 0)]), x3 = xyz(bonded.positions[max(atoms.w, 0)]);
    if (!((uint)bonded.groups >> (span.y & ((1 << GROUP_BITS) - 1)) & 1))
        return;
    result->atoms = atoms;
    if (atoms.z < 0)
        stretch(minus(x1, x0), bonded.terms[span.x], result);
    else if (atoms.w < 0)
        bend(minus(x1, x0), minus(x2, x1), bonded.terms[span.x], result);
    else
        twist(minus(x1, x0), minus(x2, x1), minus(x3, x2), bonded.terms + span.x, span.y >> GROUP_BITS,
              result);
}

SIZED_KERNEL(BONDED_GROUP, 4)
void add_bonded(PARAMETERS(BONDED_ARGUMENTS)) {
    SHARED Parcel parcels[RELAYS_FORCES ? 3 * BONDED_GROUP : 1];
    const Bonded bonded = {NAMES(BONDED_ARGUMENTS)};
    mixed energy = 0;
    NO_UNROLL for (int first = GROUP_ID * BONDED_GROUP; first < count; first += GLOBAL_SIZE) {
        Result result = {MAKE(int4, -1, -1, -1, -1)};
        if (first + LOCAL_ID < count)
            interact(bonded, first + LOCAL_ID, &result);
        give_force(bonded, parcels, result.atoms.x, result.force[0]);
        give_force(bonded, parcels, result.atoms.y, result.force[1]);
        give_force(bonded, parcels, result.atoms.z, result.force[2]);
        give_force(bonded, parcels, result.atoms.w, result.force[3]);
        energy += result.energy;
    }
    if (outputs & ADDS_ENERGY)
        energies[GLOBAL_ID] += energy;
}
