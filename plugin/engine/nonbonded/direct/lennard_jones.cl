// The Lennard-Jones term of a pair, under each mixing rule and modifier of model/definition/additions.h.
//
// A particle without LJ may come very near another. So a coefficient is multiplied in before a power of the
// distance can overflow, and its zero stays zero.
#include "nonbonded/particles/particles.cl"
#include "pairs/term.cl"

// What the mixing rule needs of one atom.
typedef struct LjAtom {
    real2 stored; // see root_c6
    real root_c6;
    int type;
} LjAtom;

FUNCTION LjAtom lj_atom(real2 stored) {
    const LjAtom atom = {stored, root_c6(stored), MIXING == TABLE_MIXING ? (int)stored.x : 0};
    return atom;
}

// In both forms; the compiler keeps the one that is used.
typedef struct LjPair {
    real sigma, four_epsilon, c12, c6, c4;
} LjPair;

FUNCTION LjPair mixed_pair(LjAtom first, LjAtom second, TABLE(real2) table) {
    LjPair pair = {0, 0, 0, 0, 0};
#if MIXING == TABLE_MIXING
    const uint index = (uint)(first.type * TYPE_COUNT + second.type);
    pair.c12 = table[index].x;
    pair.c6 = table[index].y;
    pair.c4 = HAS_C4 ? table[TYPE_COUNT * TYPE_COUNT + index].x : 0;
#else
    pair.sigma =
        MIXING == GEOMETRIC_MIXING ? first.stored.x * second.stored.x : first.stored.x + second.stored.x;
    pair.four_epsilon = first.stored.y * second.stored.y;
    const real sigma2 = pair.sigma * pair.sigma, sigma6 = sigma2 * sigma2 * sigma2;
    pair.c6 = pair.four_epsilon * sigma6;
    pair.c12 = pair.c6 * sigma6;
#endif
    return pair;
}

// E = 4 epsilon ((sigma / r)^12 - (sigma / r)^6), where `inverse2` is 1 / r^2.
FUNCTION Term twelve_six(real sigma, real four_epsilon, real inverse2) {
    const real s2 = sigma * sigma * inverse2, s6 = s2 * s2 * s2, attraction = four_epsilon * s6;
    return term(attraction * (s6 - 1), attraction * (12 * s6 - 6) * inverse2);
}

// With a table, E = C12 / r^12 - C6 / r^6 - C4 / r^4.
FUNCTION Term plain_lj(LjPair pair, real inverse2) {
#if MIXING == TABLE_MIXING
    const real inverse4 = inverse2 * inverse2, inverse6 = inverse4 * inverse2,
               repulsion = pair.c12 * inverse6;
    const Term both =
        term((repulsion - pair.c6) * inverse6, (2 * repulsion - pair.c6) * (6 * inverse4) * inverse4);
    return HAS_C4 ? plus_term(both, term(inverse4, 4 * inverse6), -pair.c4) : both;
#else
    return twelve_six(pair.sigma, pair.four_epsilon, inverse2);
#endif
}

#ifdef FORCE_SWITCH_A12

// The term r^-p times a coefficient, where `root` is r^(-p/2). Up to the switching distance s, E = r^-p -
// shift. Past it,
//
//     CHARMM:   E = a (r^(-p/2) - b)^2
//     GROMACS:  E = r^-p - shift - a (r - s)^3 - b (r - s)^4
FUNCTION Term force_switched(real coefficient, real power, real root, real r2, real inverse, real a, real b,
                             real shift) {
    const real inverse2 = inverse * inverse;
#if CHARMM_SWITCH
    const bool is_inside = r2 < SWITCH_DISTANCE * SWITCH_DISTANCE;
    const real rest = is_inside ? root : root - b, scaled = coefficient * (is_inside ? root : a * rest);
    return term(scaled * rest - (is_inside ? coefficient * shift : 0), power * scaled * root * inverse2);
#else
    const real past = fmax(r2 * inverse - SWITCH_DISTANCE, (real)0), past2 = past * past;
    const real plain = coefficient * root * root;
    return term(plain - coefficient * (past2 * past * (a + b * past) + shift),
                power * plain * inverse2 + coefficient * (past2 * inverse * (3 * a + 4 * b * past)));
#endif
}

#define FORCE_SWITCHED(coefficient, power, root)                                                             \
    force_switched(coefficient, power, root, r2, inverse, FORCE_SWITCH_A##power, FORCE_SWITCH_B##power,      \
                   FORCE_SWITCH_SHIFT##power)

FUNCTION Term modified_lj(LjPair pair, real r2, real inverse) {
    const real inverse2 = inverse * inverse, inverse3 = inverse2 * inverse;
    const Term both = plus_term(FORCE_SWITCHED(pair.c12, 12, inverse3 * inverse3),
                                FORCE_SWITCHED(pair.c6, 6, inverse3), -1);
    return HAS_C4 ? plus_term(both, FORCE_SWITCHED(pair.c4, 4, inverse2), -1) : both;
}

#elif defined(SWITCH_DISTANCE)

// S = 1 - 10 x^3 + 15 x^4 - 6 x^5, where x goes from 0 at the switching distance to 1 at the cutoff.
FUNCTION Term potential_switch(real r2, real inverse) {
    const real rate = 1 / (LJ_CUTOFF - SWITCH_DISTANCE);
    const real x = saturated(r2 * inverse * rate - SWITCH_DISTANCE * rate), hump = x - x * x;
    return term(1 - x * x * x * (10 + x * (6 * x - 15)), 30 * rate * inverse * hump * hump);
}

FUNCTION Term modified_lj(LjPair pair, real r2, real inverse) {
    const Term plain = plain_lj(pair, inverse * inverse), factor = potential_switch(r2, inverse);
    return term(plain.energy * factor.energy, plain.force * factor.energy + factor.force * plain.energy);
}

#else

FUNCTION Term modified_lj(LjPair pair, real r2, real inverse) {
    return plain_lj(pair, inverse * inverse);
}

#endif

FUNCTION Term lennard_jones(LjPair pair, real r2, real inverse) {
    Term result = modified_lj(pair, r2, inverse);
    if (SHIFTS_LJ)
        result.energy -= plain_lj(pair, 1 / (LJ_CUTOFF * LJ_CUTOFF)).energy;
    return LJ_CUTOFF < CUTOFF && !(r2 < LJ_CUTOFF * LJ_CUTOFF) ? term(0, 0) : result;
}
