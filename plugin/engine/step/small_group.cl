// Up to three constraints, as one system of three equations, which each thread of the group solves. Atom j
// owns constraint j. Its partner is the centre of a star, or the next atom of a triangle.
//
// Constraint j pushes its ends apart by m_j bond_j, each by its share. That changes the relative shift of
// constraint i by C_ij m_j bond_j, where C_ii = 1. A missing constraint's row of C is zero, and its
// equation is 1 m = 0.
#include "step/newton.cl"

FUNCTION Matrix3 coupling_of(real3 own, real3 partner, real3 squares, bool is_triangle) {
    const real3 before = is_triangle ? times(own, -1) : partner,
                after = is_triangle ? times(partner, -1) : partner;
    const Matrix3 rows = {times(make_real3(1, before.y, after.z), squares.x != 0 ? 1 : 0),
                          times(make_real3(after.x, 1, before.z), squares.y != 0 ? 1 : 0),
                          times(make_real3(before.x, after.y, 1), squares.z != 0 ? 1 : 0)};
    return rows;
}

// The multipliers m that change each constraint by `wanted`, measured along some vector of its own. Row i of
// `overlaps` has the dot products of that vector with the three bonds.
FUNCTION real3 multipliers_for(Matrix3 coupling, Matrix3 overlaps, real3 squares, real3 wanted) {
    Matrix3 rows = {each_times(coupling.a, overlaps.a), each_times(coupling.b, overlaps.b),
                    each_times(coupling.c, overlaps.c)};
    rows.a.x = squares.x != 0 ? rows.a.x : 1;
    rows.b.y = squares.y != 0 ? rows.b.y : 1;
    rows.c.z = squares.z != 0 ? rows.c.z : 1;
    return solve_matrix3(rows, wanted);
}

// Newton's method. `first_overlaps` are of each constraint's `now`, and `gram` is of its bond.
FUNCTION real3 multipliers_of_shifts(Matrix3 coupling, Matrix3 gram, Matrix3 first_overlaps, real3 squares,
                                     real3 first_lack) {
    Matrix3 overlaps = first_overlaps;
    real3 lack = first_lack, multipliers = make_real3(0, 0, 0);
    NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        multipliers = plus(multipliers, multipliers_for(coupling, overlaps, squares, lack));
        const real3 allowed = times(squares, THRESHOLD_AT(step));
        if (!(fabs(lack.x) > allowed.x || fabs(lack.y) > allowed.y || fabs(lack.z) > allowed.z))
            return multipliers;
        // Each relative shift, as a combination of the bonds.
        const Matrix3 changes = {each_times(coupling.a, multipliers), each_times(coupling.b, multipliers),
                                 each_times(coupling.c, multipliers)};
        overlaps.a = plus_combination(first_overlaps.a, gram, changes.a);
        overlaps.b = plus_combination(first_overlaps.b, gram, changes.b);
        overlaps.c = plus_combination(first_overlaps.c, gram, changes.c);
        const real3 twice_gained = make_real3(dot3(changes.a, plus(first_overlaps.a, overlaps.a)),
                                              dot3(changes.b, plus(first_overlaps.b, overlaps.b)),
                                              dot3(changes.c, plus(first_overlaps.c, overlaps.c)));
        lack = plus_times(first_lack, twice_gained, REAL(-0.5));
    }
    return NO_SOLUTION;
}

FUNCTION real share_in(int shape, int constraint, real own, real partner) {
    const int place = PLACE_OF(shape);
    return place == constraint ? own : place == PARTNER_OF(shape, constraint) ? -partner : 0;
}

// The change of this thread's shift or velocity. A star's centre stands in for the missing constraints.
FUNCTION real3 small_group_push(LOCAL const Constraint *constraints, int shape, bool of_shifts) {
    const Constraint a = constraints[0], b = constraints[1], c = constraints[min(CONSTRAINTS_OF(shape), 2)];
    const Matrix3 bonds = {a.bond, b.bond, c.bond};
    const real3 own = make_real3(a.own_share, b.own_share, c.own_share),
                partner = make_real3(a.partner_share, b.partner_share, c.partner_share),
                squares = make_real3(a.square, b.square, c.square), lack = make_real3(a.lack, b.lack, c.lack);
    const Matrix3 coupling = coupling_of(own, partner, squares, IS_TRIANGLE(shape));
    const Matrix3 gram = {dot_each(bonds, a.bond), dot_each(bonds, b.bond), dot_each(bonds, c.bond)};
    const Matrix3 overlaps = {dot_each(bonds, a.now), dot_each(bonds, b.now), dot_each(bonds, c.now)};
    const real3 multipliers = of_shifts ? multipliers_of_shifts(coupling, gram, overlaps, squares, lack)
                                        : multipliers_for(coupling, gram, squares, lack);
    const real3 shares =
        make_real3(share_in(shape, 0, own.x, partner.x), share_in(shape, 1, own.y, partner.y),
                   share_in(shape, 2, own.z, partner.z));
    return combination(bonds, each_times(shares, multipliers));
}
