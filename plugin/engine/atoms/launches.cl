// The import and the sort as kernels. The fewer launches the better, since most find no sorting to do.
// A block takes one part of a phase at a time; import.cl and sort.cl say what its threads do there.
#include "atoms/sort.cl"
#include "kernel/phases.cl"

#define SORT_KERNEL(name, resident, work)                                                                    \
    SIZED_KERNEL(SUPERCLUSTER_SIZE, resident)                                                                \
    void name(PARAMETERS(SORT_ARGUMENTS)) {                                                                  \
        AWAIT_INPUTS();                                                                                      \
        SHARED Scratch scratch;                                                                              \
        const Sort sort = {NAMES(SORT_ARGUMENTS)};                                                           \
        work;                                                                                                \
    }

#if FUSED_PHASES

// From the import, which is phase 0, or from the sort.
FUNCTION void run_phases(Sort sort, LOCAL Scratch *scratch, int first_phase) {
    GLOBAL uint *progress = sort.state + STATE_SORT_PROGRESS;
    for (int task = NO_TASK;;) {
        task = next_task(progress, &scratch->task, 5 - first_phase, task);
        const int phase = first_phase + task / BLOCK_COUNT, part = task % BLOCK_COUNT;
        if (phase > 4 || (first_phase == 0 && phase > 0 && !is_rebuilding(sort.state)))
            break;
        if (phase == 0)
            copy_atoms(sort, scratch, part);
        else if (phase == 1)
            bin_atoms(sort, scratch, part);
        else if (phase == 2)
            scan_cells(sort, scratch, part);
        else if (phase == 3)
            rank_atoms(sort, scratch, part);
        else
            form_clusters(sort, scratch, part);
    }
    leave_tasks(progress);
}

#endif

#if FUSED_PHASES > 1
SORT_KERNEL(sort_atoms, SORT_RESIDENT,
            if (imports || is_rebuilding(state)) run_phases(sort, &scratch, !imports))
#elif FUSED_PHASES
SORT_KERNEL(import_atoms, 8, copy_atoms(sort, &scratch, BLOCK_ID))
SORT_KERNEL(sort_atoms, SORT_RESIDENT, if (is_rebuilding(state)) run_phases(sort, &scratch, 1))
#else
SORT_KERNEL(import_atoms, 8, copy_atoms(sort, &scratch, BLOCK_ID))
SORT_KERNEL(sort_atoms, SORT_RESIDENT, if (is_rebuilding(state)) bin_atoms(sort, &scratch, BLOCK_ID))
SORT_KERNEL(sort_cells, SORT_RESIDENT, if (is_rebuilding(state)) scan_cells(sort, &scratch, BLOCK_ID))
SORT_KERNEL(sort_ranks, SORT_RESIDENT, if (is_rebuilding(state)) rank_atoms(sort, &scratch, BLOCK_ID))
SORT_KERNEL(sort_superclusters, SORT_RESIDENT,
            if (is_rebuilding(state)) form_clusters(sort, &scratch, BLOCK_ID))
#endif
