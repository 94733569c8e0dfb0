// The constraints of a centre with more than three leaves, as where a hybrid of two ligands has the hydrogens
// of both. Each leaf's push follows from the centre's, which leaves three unknowns for any number of leaves.
#include "step/constraint_group.cl"

#if HAS_LARGE_STARS

#define FOR_LEAVES(k) UNROLL for (int k = 1; k < GROUP_ATOMS; k++) if (group->atom[k] >= 0)

// The centre's change less the leaf's, measured along `along`, is to be `wanted`. The push acts along `bond`.
typedef struct Spoke {
    mixed3 bond, along;
    mixed wanted, square;
} Spoke;

FUNCTION Spoke spoke_of(const ConstraintGroup *group, int k, bool of_shifts) {
    Spoke spoke;
    spoke.bond = spoke.along = mixed3_minus(group->start[0], group->start[k]);
    spoke.square =
        k < ROW_ATOMS ? COMPONENT(group->squares, k - 1) : COMPONENT(group->more_squares, k - ROW_ATOMS);
    if (of_shifts) {
        spoke.along = mixed3_plus(spoke.bond, mixed3_minus(group->shift[0], group->shift[k]));
        spoke.wanted = (spoke.square - mixed3_dot(spoke.along, spoke.along)) / 2;
    } else {
        spoke.wanted = mixed3_dot(spoke.bond, mixed3_minus(group->velocity[k], group->velocity[0]));
    }
    return spoke;
}

// Constrains the velocities, or takes one of Newton's steps for the shifts. Says whether that step started
// from a relative error above `threshold`.
FUNCTION bool push_large_star(ConstraintGroup *group, bool of_shifts, mixed threshold) {
    Matrix3 rows = {make_mixed3(1, 0, 0), make_mixed3(0, 1, 0), make_mixed3(0, 0, 1)};
    mixed3 wanted = make_mixed3(0, 0, 0);
    bool was_far = false;
    FOR_LEAVES(k) {
        const Spoke spoke = spoke_of(group, k, of_shifts);
        const mixed3 recoil =
            mixed3_times(spoke.bond, group->inverse_mass[0] /
                                         (group->inverse_mass[k] * mixed3_dot(spoke.along, spoke.bond)));
        rows.a = mixed3_plus_times(rows.a, spoke.along, recoil.x);
        rows.b = mixed3_plus_times(rows.b, spoke.along, recoil.y);
        rows.c = mixed3_plus_times(rows.c, spoke.along, recoil.z);
        wanted = mixed3_plus_times(wanted, recoil, spoke.wanted);
        was_far = was_far || fabs(spoke.wanted) > threshold * spoke.square;
    }
    const mixed3 centre = solve_matrix3(&rows, wanted);
    mixed3 *const vectors = of_shifts ? group->shift : group->velocity;
    FOR_LEAVES(k) {
        const Spoke spoke = spoke_of(group, k, of_shifts);
        const mixed rest = mixed3_dot(spoke.along, centre) - spoke.wanted;
        vectors[k] = mixed3_plus_times(vectors[k], spoke.bond, rest / mixed3_dot(spoke.along, spoke.bond));
    }
    vectors[0] = mixed3_plus(vectors[0], centre);
    return was_far;
}

#endif
