// A constraint group's constraints, as one system of three equations. The first two join atom 0 to atoms 1
// and 2; the third joins atoms 0 and 3, or in a triangle 1 and 2. A missing constraint's equation is 1 x = 0.
// large_star.cl has the constraint groups with more constraints.
#include "step/large_star.cl"

#define MAX_NEWTON_STEPS 25
// Rounding may keep the error above the threshold, so the last step has a wider one.
#define THRESHOLD_AT(step, threshold) ((step) + 1 < MAX_NEWTON_STEPS ? (threshold) : 100 * (threshold))

FUNCTION Matrix3 differences(const ConstraintGroup *group, const mixed3 *of) {
    const mixed3 none = make_mixed3(0, 0, 0);
    const mixed3 third = group->is_triangle ? mixed3_minus(of[1], of[2]) : mixed3_minus(of[0], of[3]);
    const Matrix3 result = {mixed3_minus(of[0], of[1]),
                            group->squares.y != 0 ? mixed3_minus(of[0], of[2]) : none,
                            group->squares.z != 0 ? third : none};
    return result;
}

// Pushes the ends of each constraint apart, by its multiplier times its bond and their inverse masses.
FUNCTION void push(const ConstraintGroup *group, Matrix3 bonds, mixed3 multipliers, mixed3 *vectors) {
    const mixed3 none = make_mixed3(0, 0, 0);
    const mixed3 a = mixed3_times(bonds.a, multipliers.x), b = mixed3_times(bonds.b, multipliers.y),
                 c = mixed3_times(bonds.c, multipliers.z);
    const mixed3 spoke = group->is_triangle ? none : c, rim = group->is_triangle ? c : none;
    vectors[0] = mixed3_plus_times(vectors[0], mixed3_plus(mixed3_plus(a, b), spoke), group->inverse_mass[0]);
    vectors[1] = mixed3_plus_times(vectors[1], mixed3_minus(rim, a), group->inverse_mass[1]);
    vectors[2] = mixed3_plus_times(vectors[2], mixed3_plus(rim, b), -group->inverse_mass[2]);
    vectors[3] = mixed3_plus_times(vectors[3], spoke, -group->inverse_mass[3]);
}

// The multipliers whose push changes each constraint's difference by `wanted`, measured along `along`.
FUNCTION mixed3 solve(const ConstraintGroup *group, Matrix3 along, Matrix3 bonds, mixed3 wanted) {
    const mixed *w = group->inverse_mass;
    const mixed ac = group->is_triangle ? -w[1] : w[0], bc = group->is_triangle ? w[2] : w[0];
    const mixed cc = group->is_triangle ? w[1] + w[2] : w[0] + w[3];
    Matrix3 rows = {make_mixed3((w[0] + w[1]) * mixed3_dot(along.a, bonds.a),
                                w[0] * mixed3_dot(along.a, bonds.b), ac * mixed3_dot(along.a, bonds.c)),
                    make_mixed3(w[0] * mixed3_dot(along.b, bonds.a),
                                group->squares.y != 0 ? (w[0] + w[2]) * mixed3_dot(along.b, bonds.b) : 1,
                                bc * mixed3_dot(along.b, bonds.c)),
                    make_mixed3(ac * mixed3_dot(along.c, bonds.a), bc * mixed3_dot(along.c, bonds.b),
                                group->squares.z != 0 ? cc * mixed3_dot(along.c, bonds.c) : 1)};
    if (sizeof(mixed) == sizeof(float)) { // where the determinant for huge masses would underflow
        const mixed3 scale = make_mixed3(1 / (w[0] + w[1]), group->squares.y != 0 ? 1 / (w[0] + w[2]) : 1,
                                         group->squares.z != 0 ? 1 / cc : 1);
        rows.a = mixed3_times(rows.a, scale.x);
        rows.b = mixed3_times(rows.b, scale.y);
        rows.c = mixed3_times(rows.c, scale.z);
        wanted = make_mixed3(wanted.x * scale.x, wanted.y * scale.y, wanted.z * scale.z);
    }
    return solve_matrix3(&rows, wanted);
}

FUNCTION mixed3 dot_products(Matrix3 left, Matrix3 right) {
    return make_mixed3(mixed3_dot(left.a, right.a), mixed3_dot(left.b, right.b), mixed3_dot(left.c, right.c));
}

// bond . (v_i - v_j) = 0 for each constraint. It is exact, since the equations are linear.
FUNCTION void constrain_velocities(ConstraintGroup *group) {
    if (group->squares.x == 0)
        return;
#if HAS_LARGE_STARS
    if (group->is_large_star) {
        push_large_star(group, false, 0);
        return;
    }
#endif
    const Matrix3 bonds = differences(group, group->start);
    const mixed3 rates = dot_products(bonds, differences(group, group->velocity));
    push(group, bonds, solve(group, bonds, bonds, mixed3_times(rates, -1)), group->velocity);
}

// |bond + shift_i - shift_j|^2 = length^2 for each constraint. Newton's steps square the error, and the last
// is the one that starts from a relative error under `threshold`. Says whether there was such a step.
FUNCTION bool solve_shifts(ConstraintGroup *group, mixed threshold) {
#if HAS_LARGE_STARS
    if (group->is_large_star) {
        NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
            if (!push_large_star(group, true, THRESHOLD_AT(step, threshold)))
                return true;
        }
        return false;
    }
#endif
    const Matrix3 bonds = differences(group, group->start);
    const mixed3 squares = mixed3_of(group->squares);
    NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const Matrix3 shifts = differences(group, group->shift);
        const Matrix3 now = {mixed3_plus(bonds.a, shifts.a), mixed3_plus(bonds.b, shifts.b),
                             mixed3_plus(bonds.c, shifts.c)};
        const mixed3 lack = mixed3_times(mixed3_minus(squares, dot_products(now, now)), MIXED(0.5));
        push(group, bonds, solve(group, now, bonds, lack), group->shift);
        const mixed3 allowed = mixed3_times(squares, THRESHOLD_AT(step, threshold));
        if (!(fabs(lack.x) > allowed.x || fabs(lack.y) > allowed.y || fabs(lack.z) > allowed.z))
            return true;
    }
    return false;
}

// Constraints that can't be met give NaN. A torn molecule would have an energy that looks like any other.
FUNCTION void constrain_shifts(ConstraintGroup *group, mixed threshold) {
    if (group->squares.x == 0 || solve_shifts(group, threshold))
        return;
    FOR_ATOMS(group, k) {
        group->shift[k] = make_mixed3(QUIET_NAN, QUIET_NAN, QUIET_NAN);
    }
}
