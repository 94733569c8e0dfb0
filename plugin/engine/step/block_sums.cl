// Sums of many numbers, always in the same order.
#include "kernel/prelude.cl"
#include "step/layout.h"

// All TOTAL_BLOCK threads of a block call this, and each gets the sum. `scratch` has a place for each.
FUNCTION precise add_up_block(LOCAL precise *scratch, precise value) {
    scratch[LOCAL_ID] = value;
    SYNC_BLOCK();
    if (LOCAL_ID < 8) {
        UNROLL for (int i = 8; i < TOTAL_BLOCK; i += 8) value += scratch[LOCAL_ID + i];
        scratch[LOCAL_ID] = value;
    }
    SYNC_BLOCK();
    precise total = 0;
    UNROLL for (int i = 0; i < 8; i++) total += scratch[i];
    return total;
}

// A thread's part of the values that the block of this number takes. It leaves zero.
FUNCTION precise take_values(GLOBAL mixed *values, int count, int block) {
    const int first = block * TOTAL_ITEMS * TOTAL_BLOCK + LOCAL_ID;
    mixed taken[TOTAL_ITEMS];
    precise sum = 0;
    UNROLL for (int i = 0; i < TOTAL_ITEMS; i++) {
        taken[i] = first + i * TOTAL_BLOCK < count ? values[first + i * TOTAL_BLOCK] : 0;
    }
    UNROLL for (int i = 0; i < TOTAL_ITEMS; i++) {
        sum += taken[i];
        if (taken[i] != 0) // as in take_force
            values[first + i * TOTAL_BLOCK] = 0;
    }
    return sum;
}

// A thread's part of the sums that another kernel's blocks have given.
FUNCTION precise part_of_sums(GLOBAL const precise *sums, int count) {
    precise sum = 0;
    _Pragma("unroll 4") for (int i = LOCAL_ID; i < count; i += TOTAL_BLOCK) sum += sums[i];
    return sum;
}
