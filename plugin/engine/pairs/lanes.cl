// What the LANES threads of a warp do together. With WARP_PRIMITIVES they are a hardware warp, and use its
// shuffles and votes. Otherwise they are a block that talks through local memory; on a CPU, one thread.
#include "atoms/layout.h"
#include "kernel/relay.cl"

#define LANE (LOCAL_ID & (LANES - 1))

#if LANES > 32
typedef uint64 LaneMask;
#else
typedef uint LaneMask;
#endif

#if WARP_PRIMITIVES

typedef struct Exchange {
    ForceComponent components[RELAYS_SUMS ? 3 * LANES : 1];
} Exchange;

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

FUNCTION real3 plus_partner(real3 kept, real3 sent, int distance) {
    return plus(kept, make_real3(from_partner(sent.x, distance), from_partner(sent.y, distance),
                                 from_partner(sent.z, distance)));
}

// Sums each of the cluster's forces over the lanes. Each exchange halves the atoms that a lane carries, so
// this takes 27 shuffles instead of 120.
FUNCTION void add_cluster_forces(LOCAL Exchange *exchange, GLOBAL ForceSum *sums, int cluster,
                                 real3 *forces) {
    UNROLL for (int level = 0; level < 3; level++) {
        const int carried = 4 >> level, distance = 16 >> level;
        const bool upper = LANE & distance;
        UNROLL for (int i = 0; i < carried; i++) {
            const real3 low = forces[i], high = forces[i + carried];
            forces[i] = plus_partner(upper ? high : low, upper ? low : high, distance);
        }
    }
    const real3 pair = plus_partner(forces[0], forces[0], 2), total = plus_partner(pair, pair, 1);
    const int slot = cluster * CLUSTER_SIZE + LANE / 4, axis = LANE % 4;
    if (VECTOR_ATOMICS && axis == 0)
        add_force(sums, slot, total);
    else if (!VECTOR_ATOMICS && axis < 3)
        add_component(sums, slot * SUM_WORDS + axis, component(total, axis));
}

#else

// Each use ends with a barrier.
typedef union Exchange {
    real forces[3 * CLUSTER_SIZE][LANES + 1]; // the spare word keeps the rows in different banks
    ForceComponent components[3 * LANES];
    uchar votes[LANES];
    uint vote_words[(LANES + 3) / 4];
} Exchange;

#if LANES > 1
#define SYNC_LANES() SYNC_BLOCK()
#else
#define SYNC_LANES()
#endif

FUNCTION LaneMask ballot(LOCAL Exchange *exchange, bool vote) {
#if LANES == 1
    return vote;
#else
    exchange->votes[LANE] = (uchar)((uint)vote << LANE % 8);
    SYNC_LANES();
    LaneMask mask = 0;
    UNROLL for (int i = 0; i < LANES / 8; i++) {
        const uint bytes = exchange->vote_words[2 * i] | exchange->vote_words[2 * i + 1];
        mask |= (LaneMask)(bytes * 0x01010101u >> 24) << 8 * i; // the product sums them
    }
    SYNC_LANES();
    return mask;
#endif
}

FUNCTION void add_cluster_forces(LOCAL Exchange *exchange, GLOBAL ForceSum *sums, int cluster,
                                 real3 *forces) {
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        exchange->forces[3 * i][LANE] = forces[i].x;
        exchange->forces[3 * i + 1][LANE] = forces[i].y;
        exchange->forces[3 * i + 2][LANE] = forces[i].z;
    }
    SYNC_LANES();
    for (int row = LANE; row < 3 * CLUSTER_SIZE; row += LANES) {
        real total = 0;
        for (int lane = 0; lane < LANES; lane++)
            total += exchange->forces[row][lane];
        add_component(sums, (cluster * CLUSTER_SIZE + row / 3) * SUM_WORDS + row % 3, total);
    }
    SYNC_LANES();
}

#endif

// All lanes call this.
FUNCTION void add_lane_forces(LOCAL Exchange *exchange, GLOBAL ForceSum *sums, int slot, real3 force,
                              bool has_force) {
#if RELAYS_SUMS
    stage_force(exchange->components, LANE, slot, force, has_force);
    SYNC_LANES();
    add_staged_forces(exchange->components, LANE, LANES, sums);
    SYNC_LANES();
#else
    if (has_force)
        add_force(sums, slot, force);
#endif
}

FUNCTION int lanes_before(LaneMask mask) {
    return COUNT_BITS(mask & (((LaneMask)1 << LANE) - 1));
}
