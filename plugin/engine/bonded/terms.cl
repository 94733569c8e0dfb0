// Harmonic bonds and angles, and periodic torsions, with their forces.
#include "bonded/geometry.cl"

// Of a quad's terms together.
typedef struct Result {
    real3 force[CORNERS];
    real energy;
} Result;

// U = k (r - r0)^2 / 2
FUNCTION void stretch(real3 bond, real4 term, Result *result) {
    const real length = sqrt(dot3(bond, bond)), excess = length - term.x;
    const real3 force = times(bond, length > 0 ? term.y * excess / length : 0);
    result->energy += term.y * excess * excess / 2;
    result->force[0] = plus(result->force[0], force);
    result->force[1] = minus(result->force[1], force);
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
    result->energy += term.y * excess * excess / 2;
    if (lacks_arm)
        return;
    const real slope = term.y * excess / fmax(area, LEAST_AREA);
    const real3 on_first = times(vector_product(first, normal), slope / first_square);
    const real3 on_last = times(vector_product(second, normal), slope / second_square);
    result->force[0] = plus(result->force[0], on_first);
    result->force[1] = minus(result->force[1], plus(on_first, on_last));
    result->force[2] = plus(result->force[2], on_last);
}

FUNCTION real2 complex_product(real2 a, real2 b) {
    return MAKE(real2, a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// The cosine and the sine of a multiple of an angle, from the angle's own. Those up to 7 take no branch.
FUNCTION real2 complex_power(real2 base, uint exponent) {
    const real2 one = MAKE(real2, REAL(1.0), REAL(0.0)), square = complex_product(base, base);
    real2 power = complex_product(exponent & 1 ? base : one, exponent & 2 ? square : one);
    base = square;
    exponent >>= 1;
    do {
        base = complex_product(base, base);
        exponent >>= 1;
        power = complex_product(power, exponent & 1 ? base : one);
    } while (exponent > 1);
    return power;
}

// U = sum of k (1 + cos(n phi - phase)) = sum of k + k cos(phase) cos(n phi) + k sin(phase) sin(n phi)
FUNCTION void twist(real3 first, real3 axis, real3 last, GLOBAL const real4 *terms, int count,
                    Result *result) {
    const real3 near = vector_product(first, axis), far = vector_product(axis, last);
    const real length = sqrt(dot3(axis, axis));
    const real near_square = dot3(near, near), far_square = dot3(far, far);
    const real scale = rsqrt(near_square) * rsqrt(far_square);
    // With three atoms in a line there is no angle. OpenMM then takes pi / 2, and so do we, without a force.
    const bool is_linear = fmin(near_square, far_square) < REAL(1e-30);
    const real2 angle = is_linear ? MAKE(real2, dot3(near, far), REAL(1.0))
                                  : MAKE(real2, dot3(near, far) * scale, length * dot3(first, far) * scale);
    real slope = 0;
    NO_UNROLL for (int i = 0; i < count; i++) {
        const real4 term = terms[i];
        const real2 multiple = complex_power(angle, (uint)term.w);
        result->energy += term.x + term.y * multiple.x + term.z * multiple.y;
        slope += term.w * (term.z * multiple.x - term.y * multiple.y);
    }
    if (is_linear)
        return;
    real3 forces[CORNERS];
    forces[0] = times(near, slope * length / near_square);
    forces[3] = times(far, -slope * length / far_square);
    balance_dihedral(first, axis, last, forces);
    UNROLL for (int corner = 0; corner < CORNERS; corner++) {
        result->force[corner] = plus(result->force[corner], forces[corner]);
    }
}
