// The kernels of a pass. A warp takes one task at a time, which is one part of one cluster's list.
#include "pairs/forces.cl"
#include "pairs/search.cl"

typedef char SearchFits[sizeof(Search) <= SEARCH_WARP_BYTES ? 1 : -1];

FUNCTION int task_count(Division division, GLOBAL const uint *state) {
    const int count = TASK_COUNT(division, (int)state[STATE_CLUSTERS]);
    return state[STATE_NOT_FINITE] ? 0 : count;
}

// Tasks differ in length, so a warp draws its next when it is done with one.
SIZED_KERNEL(LANES *SEARCH_BLOCK_WARPS, SEARCH_RESIDENT)
void search_pairs(PARAMETERS(PAIR_ARGUMENTS) EVALUATOR_PARAMETERS) {
    AWAIT_INPUTS();
    SHARED Search searches[SEARCH_BLOCK_WARPS];
    const int tasks = is_rebuilding(state) ? task_count(division, state) : 0;
    const Evaluator evaluator = EVALUATOR_NAMES;
    const int own = warp_in_block(SEARCH_BLOCK_WARPS);
    LOCAL Search *search = searches + own;
    for (int task = BLOCK_ID * SEARCH_BLOCK_WARPS + own; task < tasks; task = search->next_task) {
        build_list(NAMES(PAIR_ARGUMENTS) evaluator, search, task, wanted_outputs);
        if (LANE == 0)
            search->next_task = BLOCK_COUNT * SEARCH_BLOCK_WARPS +
                                (int)ATOMIC_ADD(&state[first_counter + LIST_LATER_TASKS], 1u);
        SYNC_LANES();
    }
}

typedef union Room {
    Warp warp;
#if MERGES_SEARCH
    Search search;
#endif
} Room;

typedef char RoomFits[sizeof(Room) <= PAIR_WARP_BYTES ? 1 : -1];

// No other warp reads a task's list. So the kernel of a step builds it too, when it is stale, and the step
// needs no launch for the search.
FUNCTION void run_task(PARAMETERS(PAIR_ARGUMENTS), Evaluator evaluator, LOCAL Room *rooms, int outputs) {
    const int own = warp_in_block(PAIR_BLOCK_WARPS), task = BLOCK_ID * PAIR_BLOCK_WARPS + own;
    const bool searches = merges_search && is_rebuilding(state);
    if (task >= task_count(division, state))
        return;
#if MERGES_SEARCH
    if (outputs == OUTPUT_FORCES && searches) {
        build_list(NAMES(PAIR_ARGUMENTS) evaluator, &rooms[own].search, task, outputs);
        SYNC_LANES_GLOBAL();
    }
#endif
    compute_list(NAMES(PAIR_ARGUMENTS) evaluator, &rooms[own].warp, task, outputs);
}

// One kernel for each set of outputs, so that the compiler drops the work for the other.
#define DIRECT_KERNEL(name, outputs)                                                                         \
    SIZED_KERNEL(LANES *PAIR_BLOCK_WARPS, PAIR_RESIDENT)                                                     \
    void name(PARAMETERS(PAIR_ARGUMENTS) EVALUATOR_PARAMETERS) {                                             \
        START_TRAILING_IF(trails);                                                                           \
        READ_AHEAD_IF(trails);                                                                               \
        SHARED Room rooms[PAIR_BLOCK_WARPS];                                                                 \
        const Evaluator evaluator = EVALUATOR_NAMES;                                                         \
        run_task(NAMES(PAIR_ARGUMENTS) evaluator, rooms, outputs);                                           \
        END_TRAILING();                                                                                      \
    }

DIRECT_KERNEL(direct_both, OUTPUT_FORCES | OUTPUT_ENERGY)
#if !ANALYSIS
DIRECT_KERNEL(direct_forces, OUTPUT_FORCES)
DIRECT_KERNEL(direct_energy, OUTPUT_ENERGY)
#endif
