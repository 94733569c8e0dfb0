// Sums over all atoms, or all of the host's partial energies.
#include "step/arguments.h"
#include "step/mixed3.cl"

#define FOR_ITEMS(index)                                                                                     \
    UNROLL for (int item = 0, index = GLOBAL_ID; item < TOTAL_ITEMS; item++, index += GLOBAL_SIZE)

FUNCTION mixed block_part(GLOBAL const mixed *values, int count, LOCAL mixed3 *scratch) {
    mixed sum = 0;
    FOR_ITEMS(index) sum += index < count ? values[index] : 0;
    return block_total(scratch, TOTAL_BLOCK, make_mixed3(sum, 0, 0)).x;
}

SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_values(PARAMETERS(TOTAL_ARGUMENTS)) {
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const mixed sum = block_part(values, count, scratch);
    if (LOCAL_ID == 0)
        partial_sums[BLOCK_ID] = sum;
}

// Between two rows of a scan: takes the energies of the one before, and sets the parameters of this one.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void turn_scan(PARAMETERS(SCAN_ARGUMENTS)) {
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const mixed sum = block_part(values, count, scratch);
    if (LOCAL_ID == 0 && row > 0)
        partial_sums[(row - 1) * BLOCK_COUNT + BLOCK_ID] = sum;
    FOR_ITEMS(index) if (index < count) values[index] = 0;
    for (int column = GLOBAL_ID; row < rows && column < width; column += GLOBAL_SIZE)
        parameters[column] = table[row * width + column];
}

// The velocity of the centre of mass, for the next update to remove.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_momentum(PARAMETERS(MOMENTUM_ARGUMENTS)) {
    SHARED mixed3 scratch[TOTAL_BLOCK];
    mixed3 sum = make_mixed3(0, 0, 0);
    mixed4 loaded[TOTAL_ITEMS];
    UNROLL for (int item = 0; item < TOTAL_ITEMS; item++) loaded[item] =
        velocities[min(GLOBAL_ID + item * GLOBAL_SIZE, atom_count - 1)];
    UNROLL for (int item = 0; item < TOTAL_ITEMS;
                item++) if (GLOBAL_ID + item * GLOBAL_SIZE < atom_count && loaded[item].w != 0) sum =
        mixed3_plus_times(sum, mixed3_of(loaded[item]), 1 / loaded[item].w);
    sum = mixed3_times(block_total(scratch, TOTAL_BLOCK, sum), MOMENTUM_SCALE / total_mass);
    if (LOCAL_ID < 3) {
        const int turn = (int)(momentum[MOMENTUM_TURN] & 1);
        const mixed part = LOCAL_ID == 0 ? sum.x : LOCAL_ID == 1 ? sum.y : sum.z;
        ATOMIC_ADD_64(momentum + 3 * turn + LOCAL_ID, (int64)rint(part));
        if (BLOCK_ID == 0)
            momentum[3 * (1 - turn) + LOCAL_ID] = 0;
    }
}
