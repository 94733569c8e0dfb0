// The Lennard-Jones term of a pair under a coupling, and its derivatives: model/lennard_jones/soft_core.h for
// the device.
#include "nonbonded/direct/potential.cl"

#define FARTHEST REAL(1e30) // x^6

typedef struct SoftCore {
    real scale, softness, power, mix; // a power of zero stands for Gapsys's function
    real scale_slope, softness_slope;
} SoftCore;

// From ROWS_EACH rows.
FUNCTION SoftCore soft_core_of(GLOBAL const real4 *RESTRICT rows) {
    const real4 values = rows[0], slopes = rows[1];
    const SoftCore core = {values.x, values.y, values.z, values.w, slopes.x, slopes.y};
    return core;
}

// A function u of x = r / sigma: u, x du/dx, and du/d(softness).
typedef struct Shape {
    real value, stretch, by_softness;
} Shape;

// u = y (y - 1), where y = (softness + x^c)^(-6 / c). `inverse` is 1 / (softness + x^c), and `share` is x^c
// times it.
FUNCTION Shape beutler_shape(real y, real share, real inverse, real power) {
    const real slope = -6 * y * (2 * y - 1);
    const Shape shape = {y * (y - 1), slope * share, slope * inverse / power};
    return shape;
}

FUNCTION Shape beutler(real x6, real softness, real power) {
    if (power == 6) {
        const real y = 1 / (softness + x6);
        return beutler_shape(y, x6 * y, y, power);
    }
    // A high power overflows a float well inside the cutoff.
    const real raised = pow(x6, power / 6), inverse = 1 / (softness + raised);
    const bool is_far = raised >= softness;
    const real share = !is_far ? raised * inverse : softness == 0 ? 1 : 1 / (1 + softness / raised);
    return beutler_shape(pow(is_far ? share : inverse, 6 / power) / (is_far ? x6 : 1), share, inverse, power);
}

// u = x^-12 - x^-6 down to x^6 = softness. Below that it is its Taylor series in x, to the second order.
FUNCTION Shape gapsys(real x6, real softness) {
    if (x6 >= softness)
        return beutler_shape(1 / x6, 1, 0, 1);
    const real y = 1 / softness, t = sqrt(cbrt(x6 * y));
    const real repulsion = y * y * ((78 * t - 168) * t + 91), attraction = y * ((21 * t - 48) * t + 28);
    const real stretch = t * y * (y * (156 * t - 168) - (42 * t - 48));
    const Shape shape = {repulsion - attraction, stretch, y * (attraction - 2 * repulsion - stretch / 6)};
    return shape;
}

typedef struct Reshaping {
    Term factor, added12, added6;
} Reshaping;

FUNCTION Reshaping no_reshaping() {
    const Reshaping reshaping = {term(1, 0), term(0, 0), term(0, 0)};
    return reshaping;
}

#ifdef FORCE_SWITCH_A12

// What force_switched adds to r^-power, past the switching distance.
FUNCTION Term switch_addition(real power, real root, real r2, real inverse, real a, real b, real shift) {
#if CHARMM_SWITCH
    const real scaled = a * (root - b);
    return term(scaled * (root - b) - root * root, power * (scaled - root) * root * inverse * inverse);
#else
    return force_switched(1, power, 0, r2, inverse, a, b, shift);
#endif
}

#define SWITCH_ADDITION(power, root)                                                                         \
    (is_past ? switch_addition(power, root, r2, inverse, FORCE_SWITCH_A##power, FORCE_SWITCH_B##power,       \
                               FORCE_SWITCH_SHIFT##power)                                                    \
             : term(-FORCE_SWITCH_SHIFT##power, 0))

#endif

FUNCTION Reshaping reshaping_at(real r2) {
    Reshaping reshaping = no_reshaping();
#ifdef SWITCH_DISTANCE
    const bool is_past = r2 > SWITCH_DISTANCE * SWITCH_DISTANCE;
    const real inverse = inverse_root(r2);
#ifdef FORCE_SWITCH_A12
    const real inverse3 = inverse * inverse * inverse;
    reshaping.added12 = SWITCH_ADDITION(12, inverse3 * inverse3);
    reshaping.added6 = SWITCH_ADDITION(6, inverse3);
#else
    if (is_past)
        reshaping.factor = potential_switch(r2, inverse);
#endif
#endif
    if (SHIFTS_LJ) {
        const real inverse2 = 1 / (LJ_CUTOFF * LJ_CUTOFF), inverse6 = inverse2 * inverse2 * inverse2;
        reshaping.added12.energy = -inverse6 * inverse6;
        reshaping.added6.energy = -inverse6;
    }
    return reshaping;
}

typedef struct SoftPair {
    Term term;
    real by_sigma, by_strength, by_scale, by_mix;
} SoftPair;

// Zero times an overflow is zero.
FUNCTION real weighted(real weight, real value) {
    return weight == 0 ? 0 : weight * value;
}

FUNCTION real blended(real a, real b, real mix) {
    return (1 - mix) * a + mix * b;
}

// `ends` has sigma and the strength, 4 epsilon, in state A and then in state B. With both interpolated,
//
//     E = scale strength (factor u(r / sigma) + sigma^12 added12 - sigma^6 added6)
FUNCTION SoftPair soft_pair(SoftCore core, real4 ends, real r2, Reshaping reshaping) {
    const real sigma = blended(ends.x, ends.z, core.mix), strength = blended(ends.y, ends.w, core.mix);
    const real sigma2 = sigma * sigma, sigma6 = sigma2 * sigma2 * sigma2, x2 = r2 / sigma2;
    const real x6 = fmin(x2 * x2 * x2, FARTHEST);
    const Shape u = core.power == 0 ? gapsys(x6, core.softness) : beutler(x6, core.softness, core.power);

    const Term factor = reshaping.factor, added12 = reshaping.added12, added6 = reshaping.added6;
    const real energy = factor.energy * u.value + sigma6 * (sigma6 * added12.energy - added6.energy);
    const real force = (r2 > 0 ? -factor.energy * u.stretch / r2 : 0) + weighted(factor.force, u.value) +
                       sigma6 * (sigma6 * added12.force - added6.force);
    const real widening =
        sigma6 * (12 * sigma6 * added12.energy - 6 * added6.energy) - factor.energy * u.stretch;

    const real weight = core.scale * strength;
    SoftPair pair;
    pair.term = term(weighted(weight, energy), weighted(weight, force));
    pair.by_sigma = sigma == 0 ? 0 : weighted(weight, widening) / sigma;
    pair.by_strength = weighted(core.scale, energy);
    pair.by_scale = weighted(core.scale_slope * strength, energy) +
                    weighted(weight * core.softness_slope, factor.energy * u.by_softness);
    pair.by_mix = weighted(ends.z - ends.x, pair.by_sigma) + weighted(ends.w - ends.y, pair.by_strength);
    return pair;
}

// From two particles' widths and depths in both states.
FUNCTION real4 pair_ends(real4 first, real4 second, Tables tables) {
#if MIXING == TABLE_MIXING
    const real2 entry = tables.lj[(int)first.x * TYPE_COUNT + (int)second.x];
    const bool has_lj = entry.x > 0 && entry.y > 0;
    const real sigma6 = has_lj ? entry.x / entry.y : 0;
    const real sigma = sqrt(cbrt(sigma6)), strength = has_lj ? entry.y / sigma6 : 0;
    return MAKE(real4, sigma, strength, sigma, strength);
#elif MIXING == GEOMETRIC_MIXING
    return MAKE(real4, first.x * second.x, first.y * second.y, first.z * second.z, first.w * second.w);
#else
    return MAKE(real4, first.x + second.x, first.y * second.y, first.z + second.z, first.w * second.w);
#endif
}
