// The rows of payload.h.
#include "kernel/prelude.cl"

// Of a row's third number.
FUNCTION bool is_marked(real value) {
    return FLOAT_BITS((float)value) != 0;
}

// Zero for a padding slot's atom, and where there are no rows.
FUNCTION real4 row_of(GLOBAL const real4 *RESTRICT rows, int atom) {
    return rows && atom >= 0 ? rows[atom] : with_w(make_real3(0, 0, 0), 0);
}
