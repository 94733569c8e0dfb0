// See groups_apart.h.
#include "kernel/sums.cl"
#include "step/arguments.h"
#include "step/block_sums.cl"
#include "step/mixed3.cl"

// A thread takes one atom's force. The blocks after those take the partial energies.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void keep_results(PARAMETERS(KEEP_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise scratch[TOTAL_BLOCK];
    const int block = BLOCK_ID - divide_up(atom_count, TOTAL_BLOCK);
    if (GLOBAL_ID < atom_count)
        kept[GLOBAL_ID] = mixed3_with(widen(take_force(sums, GLOBAL_ID)), 0);
    if (block < 0)
        return;
    const precise sum = add_up_block(scratch, take_values(energies, energy_count, block));
    if (LOCAL_ID == 0)
        partial_sums[block] = (mixed)sum;
}
