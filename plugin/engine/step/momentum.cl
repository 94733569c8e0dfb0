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

typedef struct Momentum {
    int64 x, y, z;
} Momentum;

FUNCTION Momentum load_momentum(GLOBAL int64 *momentum, int turn) {
    GLOBAL const int64 *sums = momentum_at(momentum, turn);
    const Momentum loaded = {sums[0], sums[1], sums[2]};
    return loaded;
}

FUNCTION mixed3 without_cm_motion(mixed3 velocity, Momentum momentum) {
    return mixed3_plus_times(velocity, make_mixed3((mixed)momentum.x, (mixed)momentum.y, (mixed)momentum.z),
                             (mixed)-1 / (mixed)MOMENTUM_SCALE);
}
