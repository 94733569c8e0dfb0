// Several phases in one launch, where each needs all of the one before. Blocks draw tasks in order, so a
// block only ever waits for blocks that are running. It needs HAS_DEVICE_FENCE.

#if FUSED_PHASES

enum { TASKS_DRAWN, TASKS_DONE, BLOCKS_GONE }; // the words of `progress`

#define NO_TASK (-1)

// Reports the task that the block has finished, if any, and draws its next. A phase has BLOCK_COUNT tasks.
// Returns once the phases before the task's are done, or at once if it is past the last.
FUNCTION int next_task(GLOBAL uint *progress, LOCAL int *broadcast, int phases, int finished) {
    SYNC_BLOCK_GLOBAL();
    if (LOCAL_ID == 0) {
        const int task = (int)ATOMIC_ADD(&progress[TASKS_DRAWN], 1u); // on its way during the fence
        if (finished != NO_TASK && finished < (phases - 1) * BLOCK_COUNT) {
            FENCE_DEVICE();
            ATOMIC_ADD(&progress[TASKS_DONE], 1u);
        }
        if (task >= BLOCK_COUNT && task < phases * BLOCK_COUNT) {
            while (((volatile GLOBAL uint *)progress)[TASKS_DONE] < (uint)(task - task % BLOCK_COUNT))
                ;
            FENCE_DEVICE();
        }
        *broadcast = task;
    }
    SYNC_BLOCK_GLOBAL();
    return *broadcast;
}

// The last block to leave clears the counts.
FUNCTION void leave_tasks(GLOBAL uint *progress) {
    if (LOCAL_ID == 0 && ATOMIC_ADD(&progress[BLOCKS_GONE], 1u) == (uint)BLOCK_COUNT - 1)
        progress[TASKS_DRAWN] = progress[TASKS_DONE] = progress[BLOCKS_GONE] = 0;
}

#endif
