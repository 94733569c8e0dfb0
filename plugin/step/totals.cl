// Sums over all atoms, or all of the host's partial energies.
#include "step/arguments.h"
#include "step/wide.cl"

#define FOR_ITEMS(index)                                                                                     \
    UNROLL for (int item = 0, index = GLOBAL_ID; item < TOTAL_ITEMS; item++, index += GLOBAL_SIZE)

FUNCTION mixed group_part(GLOBAL const mixed *values, int count, LOCAL Wide *scratch) {
    mixed sum = 0;
    FOR_ITEMS(index) sum += index < count ? values[index] : 0;
    return group_total(scratch, TOTAL_GROUP, wide(sum, 0, 0)).x;
}

SIZED_KERNEL(TOTAL_GROUP, 1)
void sum_values(PARAMETERS(TOTAL_ARGUMENTS)) {
    SHARED Wide scratch[TOTAL_GROUP];
    const mixed sum = group_part(values, count, scratch);
    if (LOCAL_ID == 0)
        partial_sums[GROUP_ID] = sum;
}

// Between two rows of a scan: takes the energies of the one before, and sets the parameters of this one.
SIZED_KERNEL(TOTAL_GROUP, 1)
void turn_scan(PARAMETERS(SCAN_ARGUMENTS)) {
    SHARED Wide scratch[TOTAL_GROUP];
    const mixed sum = group_part(values, count, scratch);
    if (LOCAL_ID == 0 && row > 0)
        partial_sums[(row - 1) * GROUP_COUNT + GROUP_ID] = sum;
    FOR_ITEMS(index) if (index < count) values[index] = 0;
    for (int column = GLOBAL_ID; row < rows && column < width; column += GLOBAL_SIZE)
        parameters[column] = table[row * width + column];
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
