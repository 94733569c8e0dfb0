// An atom's Born radius B from its integral I, and the terms of the energy that it has alone; see solvent.h.
#include "all_pairs/solvent.cl"

typedef struct BornRadius {
    real inverse;
    real growth; // d ln(B) / dI
} BornRadius;

// `rescaling` has alpha, beta and gamma. In a buried atom tanh is nearly 1, so this works with 1 - tanh.
FUNCTION BornRadius born_radius(real integral, real radius, real4 rescaling, real offset) {
    BornRadius born;
#if HAS_PLAIN_RADII
    born.inverse = quick_inverse(radius) - integral;
    born.growth = quick_inverse(born.inverse);
#else
    const real p = integral * radius, inverse_outer = quick_inverse(radius + offset);
    const real argument = ((rescaling.z * p - rescaling.y) * p + rescaling.x) * p;
    const real derivative = (3 * rescaling.z * p - 2 * rescaling.y) * p + rescaling.x;
    const real rest = 2 * quick_inverse(quick_exp2(argument * (2 / LN_2)) + 1);
    born.inverse = (rest + offset * quick_inverse(radius)) * inverse_outer;
    born.growth = quick_inverse(born.inverse) * rest * (2 - rest) * derivative * radius * inverse_outer;
#endif
    return born;
}

typedef struct OwnTerms {
    real energy;
    real swelling; // dE / d ln(B)
} OwnTerms;

// The tiles pair each atom with itself as with any other, so this takes that pair's shift back.
FUNCTION OwnTerms own_terms(Constants constants, real charge, real surface, real inverse) {
    const real cube = inverse * inverse * inverse, area = surface * cube * cube;
    const real screening = HAS_SALT ? constants.kappa * quick_inverse(inverse) : 0;
    const real solvent = constants.solvent * (HAS_SALT ? quick_exp2(screening * (-1 / LN_2)) : 1);
    const real shift = REAL(-0.5) * charge * charge * constants.shift;
    const OwnTerms terms = {area + shift * (constants.solute - solvent),
                            -6 * area + (HAS_SALT ? shift * solvent * screening : 0)};
    return terms;
}
