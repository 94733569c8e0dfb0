// What the kernels of an implicit solvent have in common.
#include "all_pairs/layout.h"
#include "kernel/sums.cl"

typedef struct Constants {
    real ALL_PAIRS_CONSTANTS;
} Constants;

#if FLOAT_SUMS
typedef float AtomSum;
#else
typedef int64 AtomSum;
#endif

FUNCTION void add_to_sum(GLOBAL AtomSum *sum, real value) {
#if FLOAT_SUMS
    add_float(sum, value);
#else
    ATOMIC_ADD_64(sum, (int64)(value * FIXED_POINT_SCALE));
#endif
}

FUNCTION real value_of_sum(AtomSum sum) {
    return FLOAT_SUMS ? (real)sum : (real)sum * (1 / FIXED_POINT_SCALE);
}

#define LN_2 REAL(0.6931471805599453)

#if HAS_APPROXIMATE_MATH && !DOUBLE_PRECISION
#define quick_inverse approximate_inverse
#define quick_exp2 approximate_exp2
#define quick_log2 approximate_log2
#else
#define quick_inverse(value) (1 / (value))
#define quick_exp2 exp2
#define quick_log2 log2
#endif
