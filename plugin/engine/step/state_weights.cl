// See state_weights.h.
#include "kernel/sums.cl"
#include "step/arguments.h"
#include "step/block_sums.cl"
#include "step/carried.cl"

// The blocks take the first state's partial energies, then the second's, and then those that both share.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void sum_states(PARAMETERS(SUM_STATES_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise scratch[TOTAL_BLOCK];
    const int later = BLOCK_ID - first_blocks;
    const precise part = later < 0 ? take_values(first_energies, first_count, BLOCK_ID)
                         : later < second_blocks
                             ? take_values(second_energies, second_count, later)
                             : take_values(shared_energies, shared_count, later - second_blocks);
    const precise sum = add_up_block(scratch, part);
    if (LOCAL_ID == 0)
        partial_sums[BLOCK_ID] = sum;
}

typedef struct Fixed {
    precise axes[3]; // in units of OpenMM's integers
} Fixed;

FUNCTION Fixed take_fixed(GLOBAL int64 *forces, int atom, int plane) {
    const int64 raw[3] = {forces[atom], forces[atom + plane], forces[atom + 2 * plane]};
    if ((raw[0] | raw[1] | raw[2]) != 0) // as in take_force
        forces[atom] = forces[atom + plane] = forces[atom + 2 * plane] = 0;
    const Fixed force = {{(precise)raw[0], (precise)raw[1], (precise)raw[2]}};
    return force;
}

FUNCTION void add_fixed(GLOBAL int64 *forces, int atom, int plane, Fixed force, precise weight) {
    UNROLL for (int axis = 0; axis < 3; axis++) {
        ATOMIC_ADD_64(forces + atom + axis * plane, (int64)(weight * force.axes[axis]));
    }
}

// A thread takes one of the outer Context's atoms. Each block finds the weights by itself. A counterpart has
// a state's atom in x, and its lever in z and w.
SIZED_KERNEL(TOTAL_BLOCK, 1)
void weigh_states(PARAMETERS(WEIGH_ARGUMENTS)) {
    READ_AHEAD_IF(true); // of the sums
    SHARED precise scratch[2][TOTAL_BLOCK], weights[2];
    int4 places[2];
    Fixed of_states[2];
    if (GLOBAL_ID < atom_count) {
        places[0] = counterparts[2 * GLOBAL_ID];
        places[1] = counterparts[2 * GLOBAL_ID + 1];
        const real3 both = slots ? take_force(shared_forces, slots[places[0].x]) : make_real3(0, 0, 0);
        of_states[0] = take_fixed(first_forces, places[0].x, plane);
        of_states[1] = take_fixed(second_forces, places[1].x, plane);
        UNROLL for (int i = 0; i < 6; i++) {
            of_states[i / 3].axes[i % 3] +=
                saturated_force(component(both, i % 3)) * (precise)FIXED_POINT_SCALE;
        }
    }
    AWAIT_INPUTS();
    const int own_blocks = first_blocks + second_blocks;
    const precise parts[3] = {part_of_sums(partial_sums, first_blocks),
                              part_of_sums(partial_sums + first_blocks, second_blocks),
                              part_of_sums(partial_sums + own_blocks, blocks - own_blocks)};
    CarriedValues values = carried;
    values.items[0] += add_up_block(scratch[0], parts[0] + parts[2]);
    values.items[1] += add_up_block(scratch[1], parts[1] + parts[2]);
    if (LOCAL_ID == 0) {
        precise found[2];
        find_weights(values.items, found);
        weights[0] = found[0];
        weights[1] = found[1];
    }
    SYNC_BLOCK();
    if (GLOBAL_ID >= atom_count)
        return;
    Fixed sum;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        sum.axes[axis] = weights[0] * of_states[0].axes[axis] + weights[1] * of_states[1].axes[axis];
    }
    add_fixed(forces, GLOBAL_ID, plane, sum, 1);
    UNROLL for (int state = 0; state < 2; state++) {
        if (places[state].w >= 0) {
            add_fixed(forces, places[state].z, plane, of_states[state], weights[state]);
            add_fixed(forces, places[state].w, plane, of_states[state], -weights[state]);
        }
    }
}
