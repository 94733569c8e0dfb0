// A group of LANES threads, a team, works on one cluster. With WARP_PRIMITIVES it is a warp. Otherwise it
// talks through local memory; on a CPU it is one thread.
#include "atoms/layout.h"
#include "kernel/sums.cl"

#define LANE (LOCAL_ID & (LANES - 1))

#if LANES > 32
typedef uint64 LaneMask;
#else
typedef uint LaneMask;
#endif

#if WARP_PRIMITIVES

typedef int Exchange;

#define SYNC_LANES() SYNC_WARP()

FUNCTION LaneMask ballot(LOCAL Exchange *exchange, bool vote) {
    return warp_ballot(vote);
}

FUNCTION real from_partner(real value, int distance) {
#if DOUBLE_PRECISION
    return warp_swap_double(value, distance);
#else
    return warp_swap_float(value, distance);
#endif
}

FUNCTION Vec plus_partner(Vec kept, Vec sent, int distance) {
    return plus(kept, vec(from_partner(sent.x, distance), from_partner(sent.y, distance),
                          from_partner(sent.z, distance)));
}

// Each exchange halves the atoms that a lane carries, so this takes 27 shuffles instead of 120.
FUNCTION void add_cluster_forces(LOCAL Exchange *exchange, GLOBAL ForceSum *sums, int cluster, Vec *forces) {
    UNROLL for (int level = 0; level < 3; level++) {
        const int carried = 4 >> level, distance = 16 >> level;
        const bool upper = LANE & distance;
        UNROLL for (int i = 0; i < carried; i++) {
            const Vec low = forces[i], high = forces[i + carried];
            forces[i] = plus_partner(upper ? high : low, upper ? low : high, distance);
        }
    }
    const Vec pair = plus_partner(forces[0], forces[0], 2), total = plus_partner(pair, pair, 1);
    if (LANE % 4 == 0)
        add_force(sums, cluster * CLUSTER_SIZE + LANE / 4, total);
}

#else

typedef struct Exchange {
    Vec forces[CLUSTER_SIZE][LANES];
    uchar votes[LANES];
} Exchange;

#if LANES > 1
#define SYNC_LANES() SYNC_GROUP()
#else
#define SYNC_LANES()
#endif

FUNCTION LaneMask ballot(LOCAL Exchange *exchange, bool vote) {
    exchange->votes[LANE] = vote;
    SYNC_LANES();
    LaneMask mask = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) mask |= (LaneMask)exchange->votes[lane] << lane;
    SYNC_LANES();
    return mask;
}

FUNCTION void add_cluster_forces(LOCAL Exchange *exchange, GLOBAL ForceSum *sums, int cluster, Vec *forces) {
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) exchange->forces[i][LANE] = forces[i];
    SYNC_LANES();
    for (int i = LANE; i < CLUSTER_SIZE; i += LANES) {
        Vec total = vec(0, 0, 0);
        for (int lane = 0; lane < LANES; lane++)
            total = plus(total, exchange->forces[i][lane]);
        add_force(sums, cluster * CLUSTER_SIZE + i, total);
    }
    SYNC_LANES();
}

#endif

FUNCTION int lanes_before(LaneMask mask) {
    return COUNT_BITS(mask & (((LaneMask)1 << LANE) - 1));
}
