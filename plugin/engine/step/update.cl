// The kernel of an update. A thread takes a constraint group through UPDATE, which is the update's own code
// and comes before this. A block shares a copy of the noise's state, and gives one partial sum.
#include "step/forces.cl"
#include "step/noise.cl"

SIZED_KERNEL(UPDATE_BLOCK, 1)
void run_update(PARAMETERS(UPDATE_ARGUMENTS)) {
    const Update update = {NAMES(UPDATE_ARGUMENTS)};
    ConstraintGroup group;
    load_group(update, &group);
#if DRAWS
    group.noise_state = load_noise(update);
#endif
    load_atoms(update, &group);
#if READS_FORCES
    load_forces(update, &group);
#endif
    if (flags & REMOVES_CM_MOTION)
        remove_cm_motion(update, &group);

    const mixed sum = UPDATE(update, &group);

    if (CHANGES_VELOCITIES || (flags & REMOVES_CM_MOTION))
        store_velocities(update, &group);
    if (GLOBAL_ID == 0 && (flags & REMOVES_CM_MOTION))
        momentum[MOMENTUM_TURN]++;
    if (DRAWS && !(flags & STOCK_NOISE))
        advance_noise(update, group.noise_state);
#if SUMS
    SHARED mixed3 scratch[UPDATE_BLOCK];
    const mixed total = block_total(scratch, UPDATE_BLOCK, make_mixed3(sum, 0, 0)).x;
    if (LOCAL_ID == 0)
        partial_sums[BLOCK_ID] = total;
#endif
}
