// Sums over all atoms, or all of the host's partial energies.
#include "step/arguments.h"
#include "step/wide.cl"

SIZED_KERNEL(TOTAL_GROUP, 1)
void sum_values(PARAMETERS(TOTAL_ARGUMENTS)) {
    SHARED Wide scratch[TOTAL_GROUP];
    mixed sum = 0;
    UNROLL for (int item = 0; item < TOTAL_ITEMS; item++) {
        const int index = GLOBAL_ID + item * GLOBAL_SIZE;
        sum += index < count ? values[index] : 0;
    }
    sum = group_total(scratch, TOTAL_GROUP, wide(sum, 0, 0)).x;
    if (LOCAL_ID == 0)
        partial_sums[GROUP_ID] = sum;
}

// The velocity of the centre of mass, for the next move to remove.
SIZED_KERNEL(TOTAL_GROUP, 1)
void sum_momentum(PARAMETERS(MOMENTUM_ARGUMENTS)) {
    SHARED Wide scratch[TOTAL_GROUP];
    Wide sum = wide(0, 0, 0);
    mixed4 loaded[TOTAL_ITEMS];
    UNROLL for (int item = 0; item < TOTAL_ITEMS; item++) loaded[item] =
        velocities[min(GLOBAL_ID + item * GLOBAL_SIZE, atom_count - 1)];
    UNROLL for (int item = 0; item < TOTAL_ITEMS;
                item++) if (GLOBAL_ID + item * GLOBAL_SIZE < atom_count && loaded[item].w != 0) sum =
        wide_plus_times(sum, wide_of(loaded[item]), 1 / loaded[item].w);
    sum = wide_times(group_total(scratch, TOTAL_GROUP, sum), MOMENTUM_SCALE / total_mass);
    if (LOCAL_ID < 3) {
        const int turn = (int)(momentum[MOMENTUM_TURN] & 1);
        const mixed part = LOCAL_ID == 0 ? sum.x : LOCAL_ID == 1 ? sum.y : sum.z;
        ATOMIC_ADD_64(momentum + 3 * turn + LOCAL_ID, (int64)rint(part));
        if (GROUP_ID == 0)
            momentum[3 * (1 - turn) + LOCAL_ID] = 0;
    }
}
