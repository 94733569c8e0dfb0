// The pair potential, apart from how pairs are found.
#include "nonbonded/direct/lennard_jones.cl"

typedef struct Tables {
    GLOBAL const real2 *lj, *coulomb;
} Tables;

// P(a, x) / x^a for a and a + 1, with P the regularised incomplete gamma function. `head` is 1 / Gamma(a +
// 1), and `lower` is P(a, x) in closed form, which cancels at small x.
FUNCTION Term gamma_ratios(real a, real head, real x, real lower, real power) {
    const real step = head * exp(-x);
    if (x > 2)
        return term(lower / power, (lower / power - step) / x);
    real series = 1;
    NO_UNROLL for (int n = 24; n > 1; n--) {
        series = 1 + series * x / (a + (real)n);
    }
    const real next = series * step / (a + 1);
    return term(x * next + step, next);
}

// The smooth parts L that reciprocal space sums: at any distance, then inside the cutoff.

// L = erf(alpha r) / r
FUNCTION Term smooth_coulomb_anywhere(real r2) {
#if PROLATE // called only beyond the cutoff, where L = 1 / r
    const real inverse = inverse_root(r2);
    return term(inverse, inverse * inverse * inverse);
#else
    const real x = COULOMB_ALPHA * COULOMB_ALPHA * r2;
    const Term ratios = gamma_ratios(REAL(0.5), REAL(1.1283791670955126), x, erf(sqrt(x)), sqrt(x));
    return term(COULOMB_ALPHA * ratios.energy, COULOMB_ALPHA * COULOMB_ALPHA * COULOMB_ALPHA * ratios.force);
#endif
}

// L = (1 - exp(-x) (1 + x + x^2 / 2)) / r^6, where x = (alpha r)^2
FUNCTION Term smooth_dispersion_anywhere(real r2) {
    const real alpha2 = DISPERSION_ALPHA * DISPERSION_ALPHA, alpha6 = alpha2 * alpha2 * alpha2,
               x = alpha2 * r2;
    const Term ratios = gamma_ratios(3, 1 / REAL(6.0), x, 1 - exp(-x) * (1 + x + x * x / 2), x * x * x);
    return term(alpha6 * ratios.energy, 6 * alpha6 * alpha2 * ratios.force);
}

FUNCTION Term smooth_coulomb(real r2, TABLE(real2) table) {
#if COULOMB_TABLE // of values and slopes against r^2: the force's, then the potential's
    const real place = saturated_multiply_add(r2, 1 / CUTOFF_SQUARED, 0) * (COULOMB_TABLE - 1);
    const real2 force = table[(uint)place], energy = table[COULOMB_TABLE + (uint)place];
    const real rest = place - floor(place);
    return term(energy.x + rest * energy.y, force.x + rest * force.y);
#elif defined(COULOMB_FORCE)
    return term(COULOMB_POTENTIAL(r2 - COULOMB_POTENTIAL_CENTRE), COULOMB_FORCE(r2 - COULOMB_FORCE_CENTRE));
#else
    return smooth_coulomb_anywhere(r2);
#endif
}

FUNCTION Term smooth_dispersion(real r2) {
#ifdef DISPERSION_FORCE
    return term(DISPERSION_POTENTIAL(r2 - DISPERSION_POTENTIAL_CENTRE),
                DISPERSION_FORCE(r2 - DISPERSION_FORCE_CENTRE));
#else
    return smooth_dispersion_anywhere(r2);
#endif
}

// L = c - k r^2
FUNCTION Term reaction_field(real r2) {
    return term(REACTION_FIELD_C - REACTION_FIELD_K * r2, 2 * REACTION_FIELD_K);
}

// A pair inside the cutoff that is not excluded. `charges` includes Coulomb's constant.
//
//     E = charges (1 / r - L(r)) + Lennard-Jones
//
// LJPME adds sqrt(C6_1 C6_2) (L(r) - L(cutoff)), with dispersion's L.
FUNCTION Interaction pair_interaction(real r2, real charges, bool with_lj, LjAtom first, LjAtom second,
                                      Tables tables) {
    const real inverse = inverse_root(r2);
#if EWALD_SUM
    const Term smooth = smooth_coulomb(r2, tables.coulomb);
#else
    const Term smooth = reaction_field(r2);
#endif
    const Term coulomb = term(inverse - smooth.energy, inverse * (inverse * inverse) - smooth.force);
    Interaction result = {term(charges * coulomb.energy, charges * coulomb.force), 0};
    if (!with_lj)
        return result;
    Term lj = lennard_jones(mixed_pair(first, second, tables.lj), r2, inverse);
#if LJPME
    const Term mesh = smooth_dispersion(r2);
    lj = plus_term(lj, term(mesh.energy - DISPERSION_AT_CUTOFF, mesh.force), first.root_c6 * second.root_c6);
#endif
    result.total = plus_term(lj, coulomb, charges);
    result.lj_energy = lj.energy;
    return result;
}

// `exception` has its own charges, sigma and 4 epsilon; `charges` and `c6` are those of its particles.
//
//     E = exception.x / r + Lennard-Jones - charges L(r) + c6 L_dispersion(r)
//
// The last two terms take back what reciprocal space has added for the pair. Without a mesh, L is that of a
// full reaction field, or zero.
FUNCTION Interaction exception_interaction(real r2, real4 exception, real charges, real c6, Tables tables) {
    const bool is_inside = r2 < CUTOFF_SQUARED;
    Term coulomb = term(0, 0), lj = term(0, 0);
#if EWALD_SUM
    coulomb = plus_term(coulomb, is_inside ? smooth_coulomb(r2, tables.coulomb) : smooth_coulomb_anywhere(r2),
                        -charges);
#elif FULL_REACTION_FIELD
    coulomb = plus_term(coulomb, reaction_field(r2), is_inside ? -charges : 0);
#endif
#if LJPME
    lj = plus_term(lj, is_inside ? smooth_dispersion(r2) : smooth_dispersion_anywhere(r2), c6);
#endif
    if (exception.x != 0 || exception.z != 0) {
        const real inverse = inverse_root(r2), inverse2 = inverse * inverse;
        coulomb = plus_term(coulomb, term(inverse, inverse * inverse2), exception.x);
        lj = plus_term(lj, twelve_six(exception.y, exception.z, 1, inverse2), 1);
    }
    const Interaction result = {plus_term(coulomb, lj, 1), lj.energy};
    return result;
}
