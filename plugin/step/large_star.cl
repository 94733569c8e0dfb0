// The constraints of a centre with more than three leaves, as where a hybrid of two ligands has the hydrogens
// of both. Each leaf's push follows from the centre's, which leaves three unknowns for any number of leaves.
#include "step/bundle.cl"

#if HAS_LARGE_STARS

#define FOR_LEAVES(k) UNROLL for (int k = 1; k < BUNDLE_ATOMS; k++) if (bundle->atom[k] >= 0)

// The centre's change less the leaf's, measured along `along`, is to be `wanted`. The push acts along `bond`.
typedef struct Spoke {
    Wide bond, along;
    mixed wanted, square;
} Spoke;

FUNCTION Spoke spoke_of(const Bundle *bundle, int k, bool of_shifts) {
    Spoke spoke;
    spoke.bond = spoke.along = wide_minus(bundle->start[0], bundle->start[k]);
    spoke.square =
        k < ROW_ATOMS ? COMPONENT(bundle->squares, k - 1) : COMPONENT(bundle->more_squares, k - ROW_ATOMS);
    if (of_shifts) {
        spoke.along = wide_plus(spoke.bond, wide_minus(bundle->shift[0], bundle->shift[k]));
        spoke.wanted = (spoke.square - wide_inner(spoke.along, spoke.along)) / 2;
    } else {
        spoke.wanted = wide_inner(spoke.bond, wide_minus(bundle->velocity[k], bundle->velocity[0]));
    }
    return spoke;
}

// Constrains the velocities, or takes one of Newton's steps for the shifts. Says whether that step started
// from a relative error above `threshold`.
FUNCTION bool push_large_star(Bundle *bundle, bool of_shifts, mixed threshold) {
    Three rows = {wide(1, 0, 0), wide(0, 1, 0), wide(0, 0, 1)};
    Wide wanted = wide(0, 0, 0);
    bool was_far = false;
    FOR_LEAVES(k) {
        const Spoke spoke = spoke_of(bundle, k, of_shifts);
        const Wide recoil =
            wide_times(spoke.bond, bundle->inverse_mass[0] /
                                       (bundle->inverse_mass[k] * wide_inner(spoke.along, spoke.bond)));
        rows.a = wide_plus_times(rows.a, spoke.along, recoil.x);
        rows.b = wide_plus_times(rows.b, spoke.along, recoil.y);
        rows.c = wide_plus_times(rows.c, spoke.along, recoil.z);
        wanted = wide_plus_times(wanted, recoil, spoke.wanted);
        was_far = was_far || fabs(spoke.wanted) > threshold * spoke.square;
    }
    const Wide centre = solve_three(&rows, wanted);
    Wide *const vectors = of_shifts ? bundle->shift : bundle->velocity;
    FOR_LEAVES(k) {
        const Spoke spoke = spoke_of(bundle, k, of_shifts);
        const mixed rest = wide_inner(spoke.along, centre) - spoke.wanted;
        vectors[k] = wide_plus_times(vectors[k], spoke.bond, rest / wide_inner(spoke.along, spoke.bond));
    }
    vectors[0] = wide_plus(vectors[0], centre);
    return was_far;
}

#endif
