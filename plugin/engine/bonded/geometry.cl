// What all terms of a few points have in common.
#include "bonded/layout.h"
#include "kernel/prelude.cl"

// A straight angle has no plane. OpenMM lets its force fade below this area of its arms.
#define LEAST_AREA REAL(1e-6)

FUNCTION real3 vector_product(real3 a, real3 b) {
    return make_real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// As OpenMM wraps it.
FUNCTION real3 wrapped(GLOBAL const real4 *box_rows, real3 apart) {
    const real3 inverse = xyz(box_rows[BOX_INVERSE_DIAGONAL]);
    apart = plus_times(apart, xyz(box_rows[BOX_FIRST_VECTOR + 2]), -floor(apart.z * inverse.z + REAL(0.5)));
    apart = plus_times(apart, xyz(box_rows[BOX_FIRST_VECTOR + 1]), -floor(apart.y * inverse.y + REAL(0.5)));
    return plus_times(apart, xyz(box_rows[BOX_FIRST_VECTOR]), -floor(apart.x * inverse.x + REAL(0.5)));
}

// From the forces on the ends of a dihedral, those on its axis that leave no net force or torque.
FUNCTION void balance_dihedral(real3 first, real3 axis, real3 last, real3 *forces) {
    const real square = dot3(axis, axis);
    const real3 passed =
        plus_times(times(forces[0], -dot3(first, axis) / square), forces[3], dot3(last, axis) / square);
    forces[1] = minus(passed, forces[0]);
    forces[2] = times(plus(passed, forces[3]), -1);
}
