// Several phases in one launch, where each needs all of the one before. Groups draw tasks in order, so a
// group only ever waits for groups that are running. It needs HAS_DEVICE_FENCE.

#if FUSED_PHASES

// `progress` counts the tasks drawn, the tasks done and the groups that have left. A phase has GROUP_COUNT
// tasks. Returns once the phases before the task's are done, or at once if it is past the last.
FUNCTION int start_task(GLOBAL uint *progress, LOCAL int *broadcast, int phases) {
    if (LOCAL_ID == 0) {
        const int task = (int)ATOMIC_ADD(&progress[0], 1u);
        const uint needed = task < phases * GROUP_COUNT ? (uint)(task - task % GROUP_COUNT) : 0;
        while (((volatile GLOBAL uint *)progress)[1] < needed)
            ;
        FENCE_DEVICE();
        *broadcast = task;
    }
    SYNC_GROUP_GLOBAL();
    return *broadcast;
}

// The last group to leave clears the counts.
FUNCTION void leave_tasks(GLOBAL uint *progress) {
    if (LOCAL_ID == 0 && ATOMIC_ADD(&progress[2], 1u) == (uint)GROUP_COUNT - 1)
        progress[0] = progress[1] = progress[2] = 0;
}

FUNCTION void finish_task(GLOBAL uint *progress) {
    SYNC_GROUP_GLOBAL();
    if (LOCAL_ID == 0) {
        FENCE_DEVICE();
        ATOMIC_ADD(&progress[1], 1u);
    }
}

#endif
