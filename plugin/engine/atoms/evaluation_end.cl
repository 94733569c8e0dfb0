// The state between two evaluations. An update may end one evaluation and import for the next at once, so
// these functions give the same in any order.
#include "atoms/layout.h"

// A request has the bit of the build that it asks for, odd or even. So the end of an evaluation can take back
// the request that it has met, and leave the next one.
FUNCTION uint rebuild_bit(uint builds) {
    return 1u << (builds & 1);
}

FUNCTION void request_rebuild(GLOBAL uint *state) {
    ATOMIC_OR(&state[STATE_REBUILD], rebuild_bit(state[STATE_BUILDS]));
}

// One thread of the kernel that takes the forces does this.
FUNCTION void end_evaluation(GLOBAL uint *state) {
    const uint builds = state[STATE_BUILDS], overflow = state[STATE_OVERFLOW];
    const bool is_blown_up = state[STATE_NOT_FINITE];
    ATOMIC_AND(&state[STATE_REBUILD], rebuild_bit(builds));
    state[STATE_RANKS_TAKEN] = 0;
    if (overflow)
        state[STATE_OVERFLOWS] += overflow;
    if (overflow || is_blown_up)
        request_rebuild(state);
    if (is_blown_up)
        ATOMIC_EXCHANGE(&state[STATE_NOT_FINITE], (uint)FOUND_BEFORE);
}

// One thread of an import does this, unless its kernel also takes forces.
FUNCTION void forget_blow_up(GLOBAL uint *state) {
    ATOMIC_AND(&state[STATE_NOT_FINITE], (uint)FOUND_NOW);
}
