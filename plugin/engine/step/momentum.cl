// The velocity of the centre of mass, V = sum(m v) / M. Each atom's term is rounded to an integer, so that it
// does not matter which kernel adds them, or in which order.
//
// An update may read one sum while it adds to the next, so three take turns, and it clears the third. Each of
// its blocks counts the turns by itself.
#include "step/exchange.cl"

// `scale` is MOMENTUM_SCALE / M.
FUNCTION void add_momentum_of(mixed3 velocity, mixed inverse_mass, mixed scale, Totals *totals) {
    if (inverse_mass == 0)
        return;
    const mixed3 term = mixed3_times(velocity, scale / inverse_mass);
    totals->columns[0] += (int64)rint(term.x);
    totals->columns[1] += (int64)rint(term.y);
    totals->columns[2] += (int64)rint(term.z);
}

FUNCTION int next_turn(int turn) {
    return turn + 1 < MOMENTUM_TURNS ? turn + 1 : 0;
}

FUNCTION GLOBAL int64 *momentum_at(GLOBAL int64 *momentum, int turn) {
    return momentum + 3 * turn;
}

FUNCTION mixed3 cm_velocity(GLOBAL int64 *momentum, int turn) {
    GLOBAL const int64 *sums = momentum_at(momentum, turn);
    return mixed3_times(make_mixed3((mixed)sums[0], (mixed)sums[1], (mixed)sums[2]),
                        (mixed)1 / (mixed)MOMENTUM_SCALE);
}
