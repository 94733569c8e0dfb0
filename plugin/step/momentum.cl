// Sums the velocity of the centre of mass, for the next move to remove.
#include "step/arguments.h"
#include "step/wide.cl"

SIZED_KERNEL(TOTAL_GROUP, 1)
void sum_momentum(PARAMETERS(MOMENTUM_ARGUMENTS)) {
    SHARED Wide scratch[TOTAL_GROUP];
    Wide sum = wide(0, 0, 0);
    for (int atom = GLOBAL_ID; atom < atom_count; atom += GLOBAL_SIZE) {
        const mixed4 velocity = velocities[atom];
        if (velocity.w != 0)
            sum = wide_plus_times(sum, wide_of(velocity), 1 / velocity.w);
    }
    sum = wide_times(group_total(scratch, TOTAL_GROUP, sum), MOMENTUM_SCALE / total_mass);
    if (LOCAL_ID < 3) {
        const int turn = (int)(momentum[MOMENTUM_TURN] & 1);
        const mixed part = LOCAL_ID == 0 ? sum.x : LOCAL_ID == 1 ? sum.y : sum.z;
        ATOMIC_ADD_64(momentum + 3 * turn + LOCAL_ID, (int64)rint(part));
        if (GROUP_ID == 0)
            momentum[3 * (1 - turn) + LOCAL_ID] = 0;
    }
}
