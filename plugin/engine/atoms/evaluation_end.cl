// Leaves the state ready for the next evaluation. One thread of the kernel that takes the forces does this.
#include "atoms/layout.h"

FUNCTION void end_evaluation(GLOBAL uint *state) {
    state[STATE_REBUILD] = state[STATE_OVERFLOW] | state[STATE_NOT_FINITE];
    state[STATE_OVERFLOWS] += state[STATE_OVERFLOW];
    state[STATE_RANKS_TAKEN] = state[STATE_MAX_DISPLACEMENT] = 0;
    if (state[STATE_NOT_FINITE])
        state[STATE_NOT_FINITE] = FOUND_BEFORE;
}
