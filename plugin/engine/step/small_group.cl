// Up to three constraints, as one system of three equations, which each thread of the group solves. Atom j
// owns constraint j. Its partner is the centre of a star, or the next atom of a triangle.
//
// Constraint j pushes its ends apart by m_j bond_j, each by its share. That changes the relative shift of
// constraint i by C_ij m_j bond_j, where C_ii = 1. A missing constraint's equation is 1 m = 0.
#include "step/newton.cl"

// Each vector has a component for each constraint.
typedef struct SmallGroup {
    Matrix3 bonds, nows, coupling;
    real3 squares, lack;
} SmallGroup;

FUNCTION Matrix3 coupling_of(real3 own, real3 partner, bool is_triangle) {
    const real3 before = is_triangle ? times(own, -1) : partner,
                after = is_triangle ? times(partner, -1) : partner;
    const Matrix3 rows = {make_real3(1, before.y, after.z), make_real3(after.x, 1, before.z),
                          make_real3(before.x, after.y, 1)};
    return rows;
}

// The multipliers m that change each constraint by what it lacks, measured along its `now`.
FUNCTION real3 linear_multipliers(const SmallGroup *group) {
    Matrix3 rows = {each_times(group->coupling.a, dot_each(group->bonds, group->nows.a)),
                    each_times(group->coupling.b, dot_each(group->bonds, group->nows.b)),
                    each_times(group->coupling.c, dot_each(group->bonds, group->nows.c))};
    rows.a.x = group->squares.x != 0 ? rows.a.x : 1;
    rows.b.y = group->squares.y != 0 ? rows.b.y : 1;
    rows.c.z = group->squares.z != 0 ? rows.c.z : 1;
    return solve_matrix3(rows, group->lack);
}

// Changes one relative shift by a combination of the bonds, and returns what the constraint then lacks.
FUNCTION real advance_constraint(Matrix3 bonds, real3 factors, real square, real lack, real3 *now) {
    if (square == 0)
        return 0;
    const real3 change = combination(bonds, factors);
    lack -= dot3(change, plus_times(*now, change, REAL(0.5)));
    *now = plus(*now, change);
    return lack;
}

// Newton's method.
FUNCTION real3 multipliers_of_shifts(SmallGroup group) {
    real3 multipliers = make_real3(0, 0, 0);
    NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const real3 more = linear_multipliers(&group), lack = group.lack, squares = group.squares;
        multipliers = plus(multipliers, more);
        const real3 allowed = times(squares, THRESHOLD_AT(step));
        if (!(fabs(lack.x) > allowed.x || fabs(lack.y) > allowed.y || fabs(lack.z) > allowed.z))
            return multipliers;
        const Matrix3 bonds = group.bonds, coupling = group.coupling;
        group.lack.x =
            advance_constraint(bonds, each_times(coupling.a, more), squares.x, lack.x, &group.nows.a);
        group.lack.y =
            advance_constraint(bonds, each_times(coupling.b, more), squares.y, lack.y, &group.nows.b);
        group.lack.z =
            advance_constraint(bonds, each_times(coupling.c, more), squares.z, lack.z, &group.nows.c);
    }
    return NO_SOLUTION;
}

FUNCTION real share_in(int shape, int place, LOCAL const Constraint *constraint) {
    const int own_place = PLACE_OF(shape);
    return own_place == place                      ? constraint->own_share
           : own_place == PARTNER_OF(shape, place) ? -constraint->partner_share
                                                   : 0;
}

// The change of this thread's shift or velocity. A star's centre stands in for the missing constraints.
FUNCTION real3 small_group_push(LOCAL const Constraint *constraints, int shape, bool of_shifts) {
    LOCAL const Constraint *last = constraints + min(CONSTRAINTS_OF(shape), 2);
    const Constraint a = constraints[0], b = constraints[1], c = *last;
    const SmallGroup group = {
        {a.bond, b.bond, c.bond},
        {of_shifts ? a.now : a.bond, of_shifts ? b.now : b.bond, of_shifts ? c.now : c.bond},
        coupling_of(make_real3(a.own_share, b.own_share, c.own_share),
                    make_real3(a.partner_share, b.partner_share, c.partner_share), IS_TRIANGLE(shape)),
        make_real3(a.square, b.square, c.square),
        make_real3(a.lack, b.lack, c.lack)};
    const real3 multipliers = of_shifts ? multipliers_of_shifts(group) : linear_multipliers(&group);
    const real3 shares = make_real3(share_in(shape, 0, constraints), share_in(shape, 1, constraints + 1),
                                    share_in(shape, 2, last));
    return combination(group.bonds, each_times(shares, multipliers));
}
