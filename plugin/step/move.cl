// The kernel of a move, with a thread for each bundle. MOVE is the move's own code, and comes before this.
#include "step/forces.cl"
#include "step/noise.cl"

SIZED_KERNEL(MOVE_GROUP, 1)
void run_move(PARAMETERS(MOVE_ARGUMENTS)) {
    const Move move = {NAMES(MOVE_ARGUMENTS)};
    Bundle bundle;
    load_members(move, &bundle);
#if DRAWS
    bundle.noise_state = load_noise(move);
#endif
    load_atoms(move, &bundle);
#if READS_FORCES
    load_forces(move, &bundle);
#endif
    if (flags & REMOVES_DRIFT)
        remove_drift(move, &bundle);

    const mixed sum = MOVE(move, &bundle);

    if (CHANGES_VELOCITIES || (flags & REMOVES_DRIFT))
        store_velocities(move, &bundle);
    if (GLOBAL_ID == 0 && (flags & REMOVES_DRIFT))
        momentum[MOMENTUM_TURN]++;
    if (DRAWS && !(flags & HOST_NOISE))
        advance_noise(move, bundle.noise_state);
#if SUMS
    SHARED Wide scratch[MOVE_GROUP];
    const mixed total = group_total(scratch, MOVE_GROUP, wide(sum, 0, 0)).x;
    if (LOCAL_ID == 0)
        partial_sums[GROUP_ID] = total;
#endif
}
