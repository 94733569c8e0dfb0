// A bundle's constraints, as one system of three equations. The first two join atom 0 to atoms 1 and 2; the
// third joins atoms 0 and 3, or in a triangle 1 and 2. A missing constraint's equation is 1 x = 0.
// large_star.cl has the bundles with more constraints.
#include "step/large_star.cl"

#define MAX_NEWTON_STEPS 25

FUNCTION Three differences(const Bundle *bundle, const Wide *of) {
    const Wide none = wide(0, 0, 0);
    const Wide third = bundle->is_triangle ? wide_minus(of[1], of[2]) : wide_minus(of[0], of[3]);
    const Three result = {wide_minus(of[0], of[1]), bundle->squares.y != 0 ? wide_minus(of[0], of[2]) : none,
                          bundle->squares.z != 0 ? third : none};
    return result;
}

// Pushes the ends of each constraint apart, by its multiplier times its bond and their inverse masses.
FUNCTION void push(const Bundle *bundle, Three bonds, Wide multipliers, Wide *vectors) {
    const Wide none = wide(0, 0, 0);
    const Wide a = wide_times(bonds.a, multipliers.x), b = wide_times(bonds.b, multipliers.y),
               c = wide_times(bonds.c, multipliers.z);
    const Wide spoke = bundle->is_triangle ? none : c, rim = bundle->is_triangle ? c : none;
    vectors[0] = wide_plus_times(vectors[0], wide_plus(wide_plus(a, b), spoke), bundle->inverse_mass[0]);
    vectors[1] = wide_plus_times(vectors[1], wide_minus(rim, a), bundle->inverse_mass[1]);
    vectors[2] = wide_plus_times(vectors[2], wide_plus(rim, b), -bundle->inverse_mass[2]);
    vectors[3] = wide_plus_times(vectors[3], spoke, -bundle->inverse_mass[3]);
}

// The multipliers whose push changes each constraint's difference by `wanted`, measured along `along`.
FUNCTION Wide solve(const Bundle *bundle, Three along, Three bonds, Wide wanted) {
    const mixed *w = bundle->inverse_mass;
    const mixed ac = bundle->is_triangle ? -w[1] : w[0], bc = bundle->is_triangle ? w[2] : w[0];
    const mixed cc = bundle->is_triangle ? w[1] + w[2] : w[0] + w[3];
    const Three rows = {wide((w[0] + w[1]) * wide_inner(along.a, bonds.a),
                             w[0] * wide_inner(along.a, bonds.b), ac * wide_inner(along.a, bonds.c)),
                        wide(w[0] * wide_inner(along.b, bonds.a),
                             bundle->squares.y != 0 ? (w[0] + w[2]) * wide_inner(along.b, bonds.b) : 1,
                             bc * wide_inner(along.b, bonds.c)),
                        wide(ac * wide_inner(along.c, bonds.a), bc * wide_inner(along.c, bonds.b),
                             bundle->squares.z != 0 ? cc * wide_inner(along.c, bonds.c) : 1)};
    return solve_three(&rows, wanted);
}

FUNCTION Wide inner_products(Three left, Three right) {
    return wide(wide_inner(left.a, right.a), wide_inner(left.b, right.b), wide_inner(left.c, right.c));
}

// Exact, since the equations are linear.
FUNCTION void constrain_velocities(Bundle *bundle) {
    if (bundle->squares.x == 0)
        return;
#if HAS_LARGE_STARS
    if (bundle->is_large_star) {
        push_large_star(bundle, false, 0);
        return;
    }
#endif
    const Three bonds = differences(bundle, bundle->start);
    const Wide rates = inner_products(bonds, differences(bundle, bundle->velocity));
    push(bundle, bonds, solve(bundle, bonds, bonds, wide_times(rates, -1)), bundle->velocity);
}

// Newton's steps square the error. The last is the one that starts from a relative error under `threshold`.
FUNCTION void constrain_shifts(Bundle *bundle, mixed threshold) {
    if (bundle->squares.x == 0)
        return;
#if HAS_LARGE_STARS
    if (bundle->is_large_star) {
        NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
            if (!push_large_star(bundle, true, threshold))
                break;
        }
        return;
    }
#endif
    const Three bonds = differences(bundle, bundle->start);
    const Wide squares = wide_of(bundle->squares), allowed = wide_times(squares, threshold);
    NO_UNROLL for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        const Three shifts = differences(bundle, bundle->shift);
        const Three now = {wide_plus(bonds.a, shifts.a), wide_plus(bonds.b, shifts.b),
                           wide_plus(bonds.c, shifts.c)};
        const Wide lack = wide_times(wide_minus(squares, inner_products(now, now)), MIXED(0.5));
        push(bundle, bonds, solve(bundle, now, bonds, lack), bundle->shift);
        if (!(fabs(lack.x) > allowed.x || fabs(lack.y) > allowed.y || fabs(lack.z) > allowed.z))
            break;
    }
}
