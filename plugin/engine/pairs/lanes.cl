// What the LANES threads of a warp do together. With WARP_PRIMITIVES they are a hardware warp, and use its
// votes. Otherwise they are a block that talks through local memory; on a CPU, one thread.
#include "atoms/layout.h"
#include "kernel/relay.cl"

#define LANE (LOCAL_ID & (LANES - 1))

#if LANES > 32
typedef uint64 LaneMask;
#else
typedef uint LaneMask;
#endif

#if WARP_PRIMITIVES
#define SYNC_LANES() SYNC_WARP()
#define SYNC_LANES_GLOBAL() SYNC_WARP()
#elif LANES > 1
#define SYNC_LANES() SYNC_BLOCK()
#define SYNC_LANES_GLOBAL() SYNC_BLOCK_GLOBAL()
#else
#define SYNC_LANES()
#define SYNC_LANES_GLOBAL()
#endif

// A loop from 0 to `count` whose body only copies. Spare lanes repeat the last turn, so that there is no
// branch to keep the loads of several such loops apart.
#define FOR_EACH_BY_ALL_LANES(index, count)                                                                  \
    UNROLL for (int first_ = 0, index = min(LANE, (count)-1); first_ < (count);                              \
                first_ += LANES, index = min(first_ + LANE, (count)-1))

// Stands between loads for a later turn and a read of local memory on which this turn's work depends. The
// compiler would otherwise do that work first.
#if WARP_PRIMITIVES
#define KEEP_LOADS_AHEAD() SYNC_WARP()
#else
#define KEEP_LOADS_AHEAD()
#endif

// For a value that all lanes have. The compiler then knows that, and does not work out what follows from it
// before the loop that calls this, which would take registers.
FUNCTION int common_value(int value) {
#if WARP_PRIMITIVES
    return warp_first(value);
#else
    return value;
#endif
}

FUNCTION int warp_in_block(int block_warps) {
    return block_warps > 1 ? common_value(LOCAL_ID / LANES) : 0;
}

typedef union Votes {
    uchar bytes[LANES];
    uint words[(LANES + 3) / 4];
} Votes;

FUNCTION LaneMask ballot(LOCAL Votes *votes, bool vote) {
#if WARP_PRIMITIVES
    return warp_ballot(vote);
#elif LANES == 1
    return vote;
#else
    votes->bytes[LANE] = (uchar)((uint)vote << LANE % 8);
    SYNC_LANES();
    LaneMask mask = 0;
    UNROLL for (int i = 0; i < LANES / 8; i++) {
        const uint bytes = votes->words[2 * i] | votes->words[2 * i + 1];
        mask |= (LaneMask)(bytes * 0x01010101u >> 24) << 8 * i; // the product sums them
    }
    SYNC_LANES();
    return mask;
#endif
}

FUNCTION int lanes_before(LaneMask mask) {
    return COUNT_BITS(mask & (((LaneMask)1 << LANE) - 1));
}

// Appends the values of the lanes that keep theirs, and returns the new count.
FUNCTION int append_kept(LOCAL Votes *votes, LOCAL uint *values, int count, uint value, bool keeps) {
    const LaneMask kept = ballot(votes, keeps);
    if (keeps)
        values[count + lanes_before(kept)] = value;
    return count + COUNT_BITS(kept);
}

// Copies up to a multiple of four words, between places that are aligned to that.
FUNCTION void start_copy(LOCAL uint *to, GLOBAL const uint *from, int count) {
#if HAS_ASYNC_COPIES
    NO_UNROLL for (int k = 4 * LANE; k < count; k += 4 * LANES) START_COPY(to + k, from + k);
#else
    for (int k = 4 * LANE; k < count; k += 4 * LANES)
        *(LOCAL uint4 *)(to + k) = *(GLOBAL const uint4 *)(from + k);
#endif
}

FUNCTION void finish_copy() {
#if HAS_ASYNC_COPIES
    WAIT_FOR_COPIES();
#endif
    SYNC_LANES();
}

// Each lane's share of the forces on a cluster. The spare element keeps the rows in different banks.
typedef struct ClusterForces {
    real4 rows[3 * CLUSTER_SIZE][LANES / 4 + 1];
} ClusterForces;

// Sums the lanes' forces. `room` may share its memory with anything that the warp is done with.
FUNCTION void add_cluster_forces(LOCAL ClusterForces *room, GLOBAL ForceSum *sums, int cluster,
                                 const real3 *forces) {
#if LANES == 1
    for (int i = 0; i < CLUSTER_SIZE; i++)
        add_force(sums, cluster * CLUSTER_SIZE + i, forces[i]);
#else
    SYNC_LANES();
    UNROLL for (int row = 0; row < 3 * CLUSTER_SIZE; row++) {
        ((LOCAL real *)room->rows[row])[LANE] = component(forces[row / 3], row % 3);
    }
    SYNC_LANES();
    if (LANE < 3 * CLUSTER_SIZE) {
        real4 total = room->rows[LANE][0];
        UNROLL for (int k = 1; k < LANES / 4; k++) {
            const real4 more = room->rows[LANE][k];
            total = with_w(plus(xyz(total), xyz(more)), total.w + more.w);
        }
        add_component(sums, (cluster * CLUSTER_SIZE + LANE / 3) * SUM_WORDS + LANE % 3,
                      (total.x + total.y) + (total.z + total.w));
    }
    SYNC_LANES();
#endif
}

typedef struct Relay {
    ForceComponent components[RELAYS_SUMS ? 3 * LANES : 1];
} Relay;

// All lanes call this.
FUNCTION void add_lane_forces(LOCAL Relay *relay, GLOBAL ForceSum *sums, int slot, real3 force,
                              bool has_force) {
#if RELAYS_SUMS
    SYNC_LANES();
    stage_force(relay->components, LANE, slot, force, has_force);
    SYNC_LANES();
    add_staged_forces(relay->components, LANE, LANES, sums);
#else
    if (has_force)
        add_force(sums, slot, force);
#endif
}
