// The rotation that best lays a reference y on positions x, by Horn's quaternion.
#include "kernel/prelude.cl"

typedef struct Matrix {
    real3 x, y, z; // its rows
} Matrix;

#if DOUBLE_PRECISION
#define MOST_SQUARINGS 56
#define PURE_ENOUGH (1 - 1e-10)
#else
#define MOST_SQUARINGS 26
#define PURE_ENOUGH (1 - 1e-5f)
#endif

FUNCTION real dot4(real4 a, real4 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

FUNCTION real4 times4(real4 a, real factor) {
    return with_w(times(xyz(a), factor), a.w * factor);
}

FUNCTION real sum_of_squares(const real4 *rows) {
    return dot4(rows[0], rows[0]) + dot4(rows[1], rows[1]) + dot4(rows[2], rows[2]) + dot4(rows[3], rows[3]);
}

// The eigenvector of the largest eigenvalue of a symmetric matrix with no negative one and a trace of 1:
//
//     M <- M^2 / trace(M^2)   tends to   q q^T
//
// If that eigenvalue is repeated, as for atoms in a line, it gives one of its vectors, and all fit as well.
FUNCTION real4 leading_vector(real4 *rows) {
    real purity = 0;
    NO_UNROLL for (int round = 0; round < MOST_SQUARINGS && purity < PURE_ENOUGH; round++) {
        const real4 a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        purity = sum_of_squares(rows);
        UNROLL for (int i = 0; i < 4; i++) {
            const real4 row = rows[i];
            rows[i] = times4(MAKE(real4, dot4(row, a), dot4(row, b), dot4(row, c), dot4(row, d)), 1 / purity);
        }
    }
    real4 longest = rows[0];
    UNROLL for (int i = 1; i < 4; i++) {
        if (dot4(rows[i], rows[i]) > dot4(longest, longest))
            longest = rows[i];
    }
    return times4(longest, 1 / sqrt(dot4(longest, longest)));
}

// From S = sum of y x^T. Horn's matrix has no trace, and its norm, 2 |S|, bounds its eigenvalues.
FUNCTION Matrix best_rotation(Matrix s) {
    const real norm = 2 * sqrt(dot3(s.x, s.x) + dot3(s.y, s.y) + dot3(s.z, s.z));
    const real scale = norm > 0 ? REAL(0.25) / norm : 0, shift = REAL(0.25);
    const real3 x = times(s.x, scale), y = times(s.y, scale), z = times(s.z, scale);
    real4 rows[4] = {MAKE(real4, shift + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y),
                     MAKE(real4, x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y, z.x - x.z),
                     MAKE(real4, z.x + x.z, y.z + z.y, shift - x.x - y.y + z.z, x.y - y.x),
                     MAKE(real4, y.z - z.y, z.x - x.z, x.y - y.x, shift + x.x + y.y + z.z)};
    const real4 q = norm > 0 ? leading_vector(rows) : with_w(make_real3(0, 0, 0), 1);
    const Matrix rotation = {
        {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y - q.w * q.z), 2 * (q.x * q.z + q.w * q.y)},
        {2 * (q.x * q.y + q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z - q.w * q.x)},
        {2 * (q.x * q.z - q.w * q.y), 2 * (q.y * q.z + q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y)}};
    return rotation;
}

FUNCTION real3 rotated(Matrix rotation, real3 vector) {
    return make_real3(dot3(rotation.x, vector), dot3(rotation.y, vector), dot3(rotation.z, vector));
}
