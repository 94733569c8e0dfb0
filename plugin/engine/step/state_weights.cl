// See state_weights.h. A block's first thread finds the weights, and each thread then takes a few components
// of both states' forces.
#include "step/arguments.h"
#include "step/carried.cl"

SIZED_KERNEL(TOTAL_BLOCK, 1)
void weigh_states(PARAMETERS(WEIGH_ARGUMENTS)) {
    AWAIT_INPUTS();
    SHARED precise weights[2];
    int64 loaded[TOTAL_ITEMS][2];
    UNROLL for (int item = 0; item < TOTAL_ITEMS; item++) {
        const int index = min(GLOBAL_ID + item * GLOBAL_SIZE, count - 1);
        loaded[item][0] = first_forces[index];
        loaded[item][1] = second_forces[index];
    }
    if (LOCAL_ID == 0) {
        CarriedValues values = carried;
        precise found[2];
        values.items[0] += first_scalars[SCALAR_POTENTIAL_ENERGY];
        values.items[1] += second_scalars[SCALAR_POTENTIAL_ENERGY];
        find_weights(values.items, found);
        weights[0] = found[0];
        weights[1] = found[1];
    }
    SYNC_BLOCK();
    UNROLL for (int item = 0; item < TOTAL_ITEMS; item++) {
        const int index = GLOBAL_ID + item * GLOBAL_SIZE;
        if (index < count) {
            first_forces[index] = (int64)(weights[0] * (precise)loaded[item][0]);
            second_forces[index] = (int64)(weights[1] * (precise)loaded[item][1]);
        }
    }
}
