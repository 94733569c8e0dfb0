// Sums over all atoms, or all of OpenMM's partial energies.
#include "step/arguments.h"
#include "step/block_sums.cl"
#include "step/carried.cl"
#include "step/momentum.cl"

#define FOR_ITEMS(index)                                                                                     \
    UNROLL for (int item = 0, index = GLOBAL_ID; item < TOTAL_ITEMS; item++, index += GLOBAL_SIZE)

FUNCTION mixed block_part(GLOBAL const mixed *values, int count, int stride, LOCAL mixed3 *scratch) {
    mixed sum = 0;
    FOR_ITEMS(index) sum += index < count ? values[(size_t)index * stride] : 0;
    return block_total(scratch, TOTAL_BLOCK, make_mixed3(sum, 0, 0)).x;
}

// A thread adds a few values of one column, and a block gives their sum.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_blocks(PARAMETERS(BLOCK_SUM_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const mixed sum = block_part(values + column, count, columns, scratch);
    if (LOCAL_ID == 0)
        partial_sums[BLOCK_ID] = sum;
}

// One block adds the sums of another kernel's blocks, always in the same order.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_to_scalar(PARAMETERS(SCALAR_SUM_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise scratch[TOTAL_BLOCK];
    precise sum = 0;
    for (int index = LOCAL_ID; index < count; index += TOTAL_BLOCK)
        sum += partial_sums[index];
    const precise total = add_up_block(scratch, sum);
    if (LOCAL_ID == 0)
        scalars[scalar] = total;
    if (LOCAL_ID == 0 && mirror)
        mirror[scalar] = total;
}

// A thread stores one of the values that the launch carries.
SIZED_KERNEL(CARRIED_VALUES, 1)
void set_values(PARAMETERS(SET_VALUES_ARGUMENTS)) {
    AWAIT_INPUTS();
    precise own = 0;
    UNROLL for (int item = 0; item < CARRIED_VALUES; item++) {
        own = item == LOCAL_ID ? carried.items[item] : own;
    }
    if (LOCAL_ID < count)
        values[LOCAL_ID] = own;
}

// As sum_blocks, between two rows of a scan: takes the energies of the one before, and sets the parameters of
// this one.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void turn_scan(PARAMETERS(SCAN_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED mixed3 scratch[TOTAL_BLOCK];
    const mixed sum = block_part(values, count, 1, scratch);
    if (LOCAL_ID == 0 && row > 0)
        partial_sums[(row - 1) * BLOCK_COUNT + BLOCK_ID] = sum;
    FOR_ITEMS(index) if (index < count) values[index] = 0;
    for (int column = GLOBAL_ID; row < rows && column < width; column += GLOBAL_SIZE)
        parameters[column] = table[row * width + column];
}

// The velocity of the centre of mass, for the next update to remove. A thread takes a few atoms, and a block
// adds its part.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_momentum(PARAMETERS(MOMENTUM_ARGUMENTS)) {
    START_TRAILING_IF(trails);
    READ_AHEAD_IF(trails);
    SHARED Post posts[TOTAL_BLOCK];
    SHARED int64 partial[GROUP_SPAN];
    const int turn = momentum_turns[0];
    mixed4 loaded[TOTAL_ITEMS];
    FOR_ITEMS(atom) {
        loaded[item] = velocities[min(atom, atom_count - 1)];
    }
    Totals totals = {{0, 0, 0, 0}};
    FOR_ITEMS(atom) {
        if (atom < atom_count)
            add_momentum_of(mixed3_of(loaded[item]), loaded[item].w, momentum_scale, &totals);
    }
    const int64 total = column_total(posts, partial, TOTAL_BLOCK, totals, true);
    if (LOCAL_ID < DISPLACEMENT_COLUMN)
        ATOMIC_ADD_64(momentum_at(momentum, turn) + LOCAL_ID, total);
    END_TRAILING();
}
