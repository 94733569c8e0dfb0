// One thread's pass of a Fourier transform, on values that it holds in registers. For n points,
//
//     F(k) = the sum over j of f(j) exp(sign 2 pi i j k / n)
//
// This is the plain sum, which works for any n. Symmetry saves three quarters of it: points j and n - j are
// folded into a sum and a difference, and frequencies k and n - k share their products.
//
// With KNOWN_SHAPE every size and root here is a constant, and the loops unroll to bare arithmetic.
#include "nonbonded/mesh/layout.h"
#include "nonbonded/mesh/sources.cl"

#define FORWARD (-1)
#define BACK 1

typedef struct Pass {
    GLOBAL const real2 *roots; // the whole table
    int circle, size;
} Pass;

FUNCTION Pass first_pass(GLOBAL const real2 *roots, Axis axis) {
    const Pass pass = {roots, PASS_ROOTS(axis.index, 0), axis.first};
    return pass;
}

FUNCTION Pass second_pass(GLOBAL const real2 *roots, Axis axis) {
    const Pass pass = {roots, PASS_ROOTS(axis.index, 1), axis.second};
    return pass;
}

FUNCTION int points_of(Axis axis) {
    return axis.first * axis.second;
}

FUNCTION int point_at(Axis axis, int a, int b) {
    return wrapped(a * axis.second + b * axis.step, points_of(axis));
}

FUNCTION real2 root_at(Pass pass, int angle) {
#if KNOWN_SHAPE
    const real known[] = {KNOWN_ROOTS};
    return MAKE(real2, known[2 * (pass.circle + angle)], known[2 * (pass.circle + angle) + 1]);
#else
    return pass.roots[pass.circle + angle];
#endif
}

// What comes between an axis's passes, at frequency a of the first and point b of the second.
FUNCTION real2 twiddled(GLOBAL const real2 *roots, Axis axis, int sign, int a, int b, real2 value) {
    if (axis.step == axis.first || a == 0)
        return value;
    const real2 root = roots[AXIS_ROOTS(axis.index) + a * b];
    const real sine = (real)sign * root.y;
    return MAKE(real2, value.x * root.x - value.y * sine, value.y * root.x + value.x * sine);
}

// Leaves the sums in the lower half, and the differences in the upper.
FUNCTION void fold(Pass pass, real2 *values) {
    UNROLL for (int j = 1; 2 * j < pass.size; j++) {
        const real2 near = values[j], far = values[pass.size - j];
        values[j] = MAKE(real2, near.x + far.x, near.y + far.y);
        values[pass.size - j] = MAKE(real2, near.x - far.x, near.y - far.y);
    }
}

typedef struct Projection {
    real2 cosines, sines;
} Projection;

// Of folded values on frequency k.
FUNCTION Projection project(Pass pass, const real2 *folded, int k) {
    Projection sums = {folded[0], MAKE(real2, -REAL(0.0), -REAL(0.0))}; // adding -0 takes no instruction
    int angle = 0;
    UNROLL for (int j = 1; 2 * j <= pass.size; j++) {
        angle = wrapped(angle + k, pass.size);
        const real2 root = root_at(pass, angle), sum = folded[j], difference = folded[pass.size - j];
        sums.cosines = MAKE(real2, sum.x * root.x + sums.cosines.x, sum.y * root.x + sums.cosines.y);
        if (angle != 0 && 2 * angle != pass.size)
            sums.sines =
                MAKE(real2, difference.x * root.y + sums.sines.x, difference.y * root.y + sums.sines.y);
    }
    return sums;
}

// Each of these spoils `from`.
FUNCTION void transform(Pass pass, int sign, real2 *from, real2 *to) {
    fold(pass, from);
    UNROLL for (int k = 0; 2 * k <= pass.size; k++) {
        const Projection sums = project(pass, from, k);
        const real2 turned = MAKE(real2, (real)-sign * sums.sines.y, (real)sign * sums.sines.x);
        to[wrapped(pass.size - k, pass.size)] =
            MAKE(real2, sums.cosines.x - turned.x, sums.cosines.y - turned.y);
        to[k] = MAKE(real2, sums.cosines.x + turned.x, sums.cosines.y + turned.y);
    }
}

// The first pass of an axis with its twiddles, for the point b of the second.
FUNCTION void transform_first(GLOBAL const real2 *roots, Axis axis, int sign, int b, real2 *from, real2 *to) {
    UNROLL for (int a = 0; a < axis.first; a++) {
        from[a] = sign == BACK ? twiddled(roots, axis, sign, a, b, from[a]) : from[a];
    }
    transform(first_pass(roots, axis), sign, from, to);
    UNROLL for (int a = 0; a < axis.first; a++) {
        to[a] = sign == FORWARD ? twiddled(roots, axis, sign, a, b, to[a]) : to[a];
    }
}

// The same, forward, from real values in each x to the frequencies up to first / 2.
FUNCTION void transform_reals(GLOBAL const real2 *roots, Axis axis, int b, real2 *from, real2 *to) {
    const Pass pass = first_pass(roots, axis);
    fold(pass, from);
    UNROLL for (int k = 0; 2 * k <= pass.size; k++) {
        const Projection sums = project(pass, from, k);
        to[k] = twiddled(roots, axis, FORWARD, k, b, MAKE(real2, sums.cosines.x, -sums.sines.x));
    }
}

// And back. A frequency and its conjugate fold into twice its real part and twice its imaginary part.
FUNCTION void restore_reals(GLOBAL const real2 *roots, Axis axis, int b, real2 *from, real *to) {
    const Pass pass = first_pass(roots, axis);
    UNROLL for (int k = 1; 2 * k <= pass.size; k++) {
        const real2 mode = twiddled(roots, axis, BACK, k, b, from[k]);
        from[pass.size - k] = MAKE(real2, 2 * mode.y, (real)0);
        from[k] = MAKE(real2, 2 * k < pass.size ? 2 * mode.x : mode.x, (real)0);
    }
    UNROLL for (int a = 0; 2 * a <= pass.size; a++) {
        const Projection sums = project(pass, from, a);
        to[wrapped(pass.size - a, pass.size)] = sums.cosines.x + sums.sines.x;
        to[a] = sums.cosines.x - sums.sines.x;
    }
}
