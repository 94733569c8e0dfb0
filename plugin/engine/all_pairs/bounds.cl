// The box around each group of atoms. A thread takes one group, with each atom's image that is nearest to the
// first.
#include "all_pairs/geometry.cl"

SIZED_KERNEL(BOUNDS_BLOCK, 1)
void bound_groups(PARAMETERS(BOUNDS_ARGUMENTS)) {
    AWAIT_INPUTS();
    const int first = GLOBAL_ID * TILE_SIZE;
    if (first >= atom_count)
        return;
    const real3 origin = xyz(positions[first]);
    real3 low = make_real3(0, 0, 0), high = low;
    UNROLL for (int i = 1; i < TILE_SIZE; i++) {
        const real3 apart = separation(geometry, origin, xyz(positions[min(first + i, atom_count - 1)]));
        low = least(low, apart);
        high = most(high, apart);
    }
    bounds[2 * GLOBAL_ID] = with_w(plus_times(origin, plus(low, high), REAL(0.5)), 0);
    bounds[2 * GLOBAL_ID + 1] = with_w(times(minus(high, low), REAL(0.5)), 0);
}
