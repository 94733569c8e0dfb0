// Several phases in one launch, where each needs all of the one before. Blocks draw tasks in order, so a
// block only ever waits for blocks that are running. It needs HAS_DEVICE_FENCE.

#if FUSED_PHASES

// `progress` counts the tasks drawn, the tasks done and the blocks that have left. A phase has BLOCK_COUNT
// tasks. Returns once the phases before the task's are done, or at once if it is past the last.
FUNCTION int start_task(GLOBAL uint *progress, LOCAL int *broadcast, int phases) {
    if (LOCAL_ID == 0) {
        const int task = (int)ATOMIC_ADD(&progress[0], 1u);
        const uint needed = task < phases * BLOCK_COUNT ? (uint)(task - task % BLOCK_COUNT) : 0;
        while (((volatile GLOBAL uint *)progress)[1] < needed)
            ;
        FENCE_DEVICE();
        *broadcast = task;
    }
    SYNC_BLOCK_GLOBAL();
    return *broadcast;
}

// The last block to leave clears the counts.
FUNCTION void leave_tasks(GLOBAL uint *progress) {
    if (LOCAL_ID == 0 && ATOMIC_ADD(&progress[2], 1u) == (uint)BLOCK_COUNT - 1)
        progress[0] = progress[1] = progress[2] = 0;
}

FUNCTION void finish_task(GLOBAL uint *progress) {
    SYNC_BLOCK_GLOBAL();
    if (LOCAL_ID == 0) {
        FENCE_DEVICE();
        ATOMIC_ADD(&progress[1], 1u);
    }
}

#endif
