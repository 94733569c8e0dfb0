// The Lennard-Jones term of a pair, under each mixing rule and modifier of model/definition/additions.h.
//
// A particle without LJ may come very near another. So a coefficient is multiplied in before a power of the
// distance can overflow, and its zero stays zero.
#include "nonbonded/particles/particles.cl"
#include "pairs/term.cl"

// What the mixing rule needs of one atom, from its two numbers in particles.cl.
typedef struct LjAtom {
#if MIXING == TABLE_MIXING
    uint type;
#else
    real width;
#endif
    real depth;
#if LJPME
    real root_c6, unused;
#endif
} LjAtom;

FUNCTION LjAtom lj_atom(real2 stored) {
#if MIXING == TABLE_MIXING
    LjAtom atom = {(uint)stored.x, stored.y};
#else
    LjAtom atom = {stored.x, stored.y};
#endif
#if LJPME
    atom.root_c6 = root_c6(stored);
#endif
    return atom;
}

// In both forms; the compiler keeps the one that is used.
typedef struct LjPair {
    real sigma, depths[2], c12, c6, c4; // the depths' product is 4 epsilon
} LjPair;

FUNCTION LjPair mixed_pair(LjAtom first, LjAtom second, TABLE(real2) table) {
    LjPair pair = {0, {first.depth, second.depth}, 0, 0, 0};
#if MIXING == TABLE_MIXING
    GLOBAL const real2 *entry = table + as_index(first.type * TYPE_COUNT + second.type);
    const real2 both = *entry;
    pair.c12 = both.x;
    pair.c6 = both.y;
    pair.c4 = HAS_C4 ? entry[TYPE_COUNT * TYPE_COUNT].x : 0;
#else
    pair.sigma = MIXING == GEOMETRIC_MIXING ? first.width * second.width : first.width + second.width;
    const real sigma2 = pair.sigma * pair.sigma, sigma6 = sigma2 * sigma2 * sigma2;
    pair.c6 = first.depth * second.depth * sigma6;
    pair.c12 = pair.c6 * sigma6;
#endif
    return pair;
}

// E = a b ((sigma / r)^12 - (sigma / r)^6), where a b is 4 epsilon and `inverse2` is 1 / r^2. The multiples
// of b serve all of a neighbour's pairs.
FUNCTION Term twelve_six(real sigma, real a, real b, real inverse2) {
    const real s2 = sigma * sigma * inverse2, s6 = s2 * s2 * s2, common = a * s6;
    return term(common * (b * s6 - b), common * ((12 * b) * s6 - 6 * b) * inverse2);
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
    return twelve_six(pair.sigma, pair.depths[0], pair.depths[1], inverse2);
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
    const real rest = is_inside ? root : root - b;
    const real scaled = coefficient * fmin(root, a * root - a * b); // the two cross at s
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

// S = 1 - 10 x^3 + 15 x^4 - 6 x^5, where x goes from 0 at the switching distance to 1 at the cutoff. With
// h = x - x^2, that is 1 - x + (1 - 2 x) (h + 3 h^2). Returns `scale` S, and -dS/dr.
FUNCTION Term scaled_switch(real r, real scale) {
    const real rate = 1 / (LJ_CUTOFF - SWITCH_DISTANCE);
    const real x = saturated_multiply_add(r, rate, -SWITCH_DISTANCE * rate), h = x - x * x, h2 = h * h;
    return term((scale - 2 * scale * x) * (h + 3 * h2) + (scale - scale * x), 30 * rate * h2);
}

FUNCTION Term potential_switch(real r2, real inverse) {
    const Term factor = scaled_switch(r2 * inverse, 1);
    return term(factor.energy, factor.force * inverse);
}

// Without C4, the plain energy is common * energy, and r times the plain force is 6 common * virial.
FUNCTION Term modified_lj(LjPair pair, real r2, real inverse) {
    const real inverse2 = inverse * inverse;
    if (HAS_C4) {
        const Term plain = plain_lj(pair, inverse2), factor = potential_switch(r2, inverse);
        return term(plain.energy * factor.energy, plain.force * factor.energy + factor.force * plain.energy);
    }
#if MIXING == TABLE_MIXING
    const real common = inverse2 * inverse2 * inverse2;
    const real energy = pair.c12 * common - pair.c6, virial = pair.c12 * common + energy;
#else
    const real s2 = pair.sigma * pair.sigma * inverse2, s6 = s2 * s2 * s2, common = pair.depths[0] * s6;
    const real depth = pair.depths[1], energy = depth * s6 - depth, virial = depth * s6 + energy;
#endif
    const Term factor = scaled_switch(r2 * inverse, 6);
    return term(common * energy * (factor.energy * (1 / REAL(6.0))),
                (virial * (factor.energy * inverse) + energy * factor.force) * common * inverse);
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
