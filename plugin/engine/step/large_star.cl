// The constraints of a centre with more than three leaves, as where a hybrid of two ligands has the hydrogens
// of both. Each leaf's push follows from the centre's, which leaves three unknowns for any number of leaves.
// Each thread of the group solves for them.
#include "step/newton.cl"

// A leaf's push is `multiplier` times its bond. `slope` is the gradient of that by the centre's push.
typedef struct Leaf {
    real multiplier;
    real3 slope;
} Leaf;

// For shifts, the multiplier t is the smaller root of
//     t bond . (now - centre) + t^2 bond . bond / 2 = lack + centre . (now - centre / 2)
FUNCTION Leaf follow_centre(Constraint constraint, real3 centre, bool of_shifts) {
    const real3 bond = constraint.bond, rest = minus(constraint.now, centre);
    const real square = dot3(bond, bond);
    Leaf leaf = {(constraint.lack + dot3(bond, centre)) / square, times(bond, 1 / square)};
    if (of_shifts) {
        const real overlap = dot3(bond, rest),
                   wanted = constraint.lack + dot3(centre, plus_times(constraint.now, centre, REAL(-0.5)));
        const real new_overlap = copysign(sqrt(overlap * overlap + 2 * square * wanted), overlap);
        leaf.multiplier = 2 * wanted / (overlap + new_overlap);
        leaf.slope = times(plus_times(rest, bond, leaf.multiplier), 1 / new_overlap);
    }
    return leaf;
}

// The change of this thread's shift or velocity. The centre's is the one that keeps the momentum.
FUNCTION real3 large_star_push(LOCAL const Constraint *constraints, int shape, bool of_shifts) {
    const int leaves = CONSTRAINTS_OF(shape), place = PLACE_OF(shape);
    real3 centre = make_real3(0, 0, 0);
    if (constraints[0].square == 0)
        return centre;
    NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        Matrix3 rows = {make_real3(1, 0, 0), make_real3(0, 1, 0), make_real3(0, 0, 1)};
        real3 imbalance = centre;
        NO_UNROLL for (int k = 0; k < leaves; k++) {
            const Constraint constraint = constraints[k];
            const Leaf leaf = follow_centre(constraint, centre, of_shifts);
            const real3 recoil = times(constraint.bond, constraint.partner_share / constraint.own_share);
            imbalance = plus_times(imbalance, recoil, leaf.multiplier);
            rows.a = plus_times(rows.a, leaf.slope, recoil.x);
            rows.b = plus_times(rows.b, leaf.slope, recoil.y);
            rows.c = plus_times(rows.c, leaf.slope, recoil.z);
        }
        const real3 excess = solve_matrix3(rows, imbalance);
        centre = minus(centre, excess);
        const real threshold = THRESHOLD_AT(step);
        if (of_shifts && dot3(excess, excess) > threshold * threshold * constraints[0].square)
            continue;
        if (place == leaves)
            return centre;
        return times(constraints[place].bond,
                     follow_centre(constraints[place], centre, of_shifts).multiplier);
    }
    return NO_SOLUTION;
}
