// What the solvers of constraints share. They work on small corrections, for which `real` is enough.
#include "step/exchange.cl"

// Newton's steps square the error, and the last is the one that starts from a relative error under the
// threshold. Rounding may keep the error above that, so the last possible step has a wider one.
#define MAX_NEWTON_STEPS 25
#define THRESHOLD_AT(step) ((step) + 1 < MAX_NEWTON_STEPS ? REAL(1e-5) : REAL(1e-3))

// Constraints that can't be met give this. A torn molecule would have an energy that looks like any other.
#define NO_SOLUTION make_real3(QUIET_NAN, QUIET_NAN, QUIET_NAN)

// Three vectors, or the rows of a matrix.
typedef struct Matrix3 {
    real3 a, b, c;
} Matrix3;

FUNCTION real3 each_times(real3 a, real3 b) {
    return make_real3(a.x * b.x, a.y * b.y, a.z * b.z);
}

FUNCTION real3 cross_product(real3 a, real3 b) {
    return make_real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FUNCTION real3 dot_each(Matrix3 vectors, real3 other) {
    return make_real3(dot3(vectors.a, other), dot3(vectors.b, other), dot3(vectors.c, other));
}

FUNCTION real3 combination(Matrix3 vectors, real3 factors) {
    return plus_times(plus_times(times(vectors.a, factors.x), vectors.b, factors.y), vectors.c, factors.z);
}

FUNCTION real3 solve_matrix3(Matrix3 rows, real3 wanted) {
    const Matrix3 columns = {cross_product(rows.b, rows.c), cross_product(rows.c, rows.a),
                             cross_product(rows.a, rows.b)};
    return times(combination(columns, wanted), 1 / dot3(rows.a, columns.a));
}
