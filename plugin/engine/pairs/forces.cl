// The pair kernel. A warp takes one segment of a cluster's list at a time. In each round a lane takes one
// entry, and computes that atom's pairs with the cluster's eight. The segment's outer entries are first
// pruned to those now inside the cutoff, the survivors; its inner entries are all computed.
#include "pairs/arguments.h"
#include "pairs/cluster.cl"

#define SURVIVOR_CAPACITY (128 + LANES)

typedef struct Warp {
    Cluster cluster;
    uint survivors[SURVIVOR_CAPACITY];
    Exchange exchange;
} Warp;

// The end of the entries that may be inside the cutoff by now. When the list was built, such a pair was
// within
//
//     reach = (cutoff + the cluster's largest displacement + the largest of all + margin) / shrinkage
FUNCTION int reachable_end(LOCAL const Cluster *cluster, GLOBAL const Segment *RESTRICT segment,
                           GLOBAL const DeviceBox *RESTRICT box, real max_displacement) {
    real displacement = 0;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        displacement = fmax(displacement, cluster->displacements[i]);
    }
    const real reach = (CUTOFF + displacement + max_displacement + box->margin) / box->shrinkage;
    return segment->ends[BIN_LIGHT + (int)clamped((reach - CUTOFF) * SHELLS_PER_NM + 1, 0, SHELL_COUNT)];
}

// Prunes from `*next` until `end` or until the survivors fill up, and returns their number.
FUNCTION int prune(LOCAL Warp *warp, GLOBAL const uint *RESTRICT list, int *next, int end,
                   GLOBAL const DeviceBox *RESTRICT box, GLOBAL const real4 *RESTRICT sorted) {
    int count = 0;
    SYNC_LANES();
    if (*next >= end)
        return count;
    // Loaded ahead, as in an EntryQueue.
    uint coming = list[(uint)min(*next + LANE, end - 1)],
         later = list[(uint)min(*next + LANES + LANE, end - 1)];
    real4 coming_atom = sorted[entry_slot(coming)];
    const Expansion expansion = expansion_of(&warp->cluster);
    NO_UNROLL for (; *next < end && count <= SURVIVOR_CAPACITY - LANES; *next += LANES) {
        const uint entry = coming;
        const real3 position = entry_position(box, entry, coming_atom);
        coming = later;
        coming_atom = sorted[entry_slot(coming)];
        later = list[(uint)min(*next + 2 * LANES + LANE, end - 1)];
        const bool near = nearest_squared(&expansion, position) < CUTOFF_SQUARED && *next + LANE < end;
        const LaneMask found = ballot(&warp->exchange, near);
        if (near)
            warp->survivors[count + lanes_before(found)] = entry;
        count += COUNT_BITS(found);
    }
    SYNC_LANES();
    return count;
}

// The survivors, then the segment's inner entries. To hide the memory's latency, a lane loads its entry two
// rounds ahead (`later`), and that entry's atom one round ahead (`coming`). Lanes past the end repeat the
// last entry.
typedef struct EntryQueue {
    GLOBAL const uint *list, *masks;
    int survivors, masked, total, base;
    uint coming, later;
    real4 coming_atom;
    Payload coming_payload;
} EntryQueue;

FUNCTION uint entry_at(LOCAL const Warp *warp, const EntryQueue *queue, int place, RoundKind kind) {
    place = min(place, queue->total - 1);
    return kind == ROUND_MASKED && place < queue->survivors ? warp->survivors[place]
                                                            : queue->list[(uint)(place - queue->survivors)];
}

// The rounds that start before `end`. The last two arguments are constants. Only masked rounds hold
// survivors.
FUNCTION void compute_rounds(LOCAL Warp *warp, EntryQueue *queue, int end,
                             GLOBAL const DeviceBox *RESTRICT box, GLOBAL const real4 *RESTRICT sorted,
                             Evaluator evaluator, GLOBAL ForceSum *sums, real3 *forces, Tally *tally,
                             bool wants_forces, RoundKind kind) {
    NO_UNROLL for (; queue->base < end; queue->base += LANES) {
        const int place = queue->base + LANE, slot = entry_slot(queue->coming);
        Neighbour other = {entry_position(box, queue->coming, queue->coming_atom), queue->coming_atom.w,
                           queue->coming_payload, 0};
        if (place >= queue->total)
            other.position.x = -FAR_AWAY;
        if (kind == ROUND_MASKED && (uint)(place - queue->survivors) < (uint)queue->masked)
            other.excluded = queue->masks[place - queue->survivors];
        queue->coming = queue->later;
        queue->later = entry_at(warp, queue, place + 2 * LANES, kind);
        queue->coming_atom = sorted[entry_slot(queue->coming)];
        if (kind != ROUND_LIGHT)
            queue->coming_payload = payload_at(evaluator, entry_slot(queue->coming));
        const real3 force = compute_pairs(&warp->cluster, other, evaluator, forces, tally, kind);
        if (wants_forces)
            add_lane_forces(&warp->exchange, sums, slot, force, place < queue->total);
    }
}

FUNCTION Tally compute_segment(LOCAL Warp *warp, GLOBAL const Segment *RESTRICT segment, bool wants_forces,
                               real max_displacement, GLOBAL const DeviceBox *RESTRICT box,
                               GLOBAL const real4 *RESTRICT sorted,
                               GLOBAL const float *RESTRICT displacements, GLOBAL const uint *RESTRICT pool,
                               Evaluator evaluator, GLOBAL ForceSum *sums) {
    LOCAL Cluster *cluster = &warp->cluster;
    GLOBAL const uint *list = pool + (size_t)segment->start * POOL_UNIT;
    const int stored = segment->ends[BIN_COUNT - 1], masked = segment->ends[BIN_MASKED];
    const int full_end = segment->ends[BIN_FULL], inner_end = segment->ends[BIN_LIGHT];
    // A large list does not stay in the cache, so fetch the masks and the entries that are likely to be read.
    const int line = (LANE - 1) * PREFETCH_WORDS;
    if (line < segment->ends[BIN_FIRST_SHELL + SHELL_COUNT / 2])
        prefetch_line(list + (line < 0 ? stored : line));
    load_cluster(cluster, segment->cluster, sorted, evaluator, displacements);
    const int outer_end = reachable_end(cluster, segment, box, max_displacement);
    bool is_second_half_full = false;
    UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) {
        is_second_half_full |= is_full(cluster->prepared[i]);
    }

    Tally tally = empty_tally();
    int pruned = inner_end;
    do {
        const int survivors = prune(warp, list, &pruned, outer_end, box, sorted);
        const int total = survivors + (pruned < outer_end ? 0 : inner_end);
        if (total == 0)
            break;
        real3 forces[CLUSTER_SIZE];
        UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
            forces[i] = make_real3(0, 0, 0);
        }
        EntryQueue queue = {list, list + stored, survivors, masked, total, 0};
        queue.coming = entry_at(warp, &queue, LANE, ROUND_MASKED);
        queue.later = entry_at(warp, &queue, LANES + LANE, ROUND_MASKED);
        queue.coming_atom = sorted[entry_slot(queue.coming)];
        queue.coming_payload = payload_at(evaluator, entry_slot(queue.coming));
        compute_rounds(warp, &queue, min(survivors + (is_second_half_full ? full_end : masked), total), box,
                       sorted, evaluator, sums, forces, &tally, wants_forces, ROUND_MASKED);
        compute_rounds(warp, &queue, min(survivors + full_end, total), box, sorted, evaluator, sums, forces,
                       &tally, wants_forces, ROUND_HALF_FULL);
        if (EVALUATES_BUILT_IN) // only it acts between light atoms
            compute_rounds(warp, &queue, total, box, sorted, evaluator, sums, forces, &tally, wants_forces,
                           ROUND_LIGHT);
        if (wants_forces)
            add_cluster_forces(&warp->exchange, sums, segment->cluster, forces);
    } while (pruned < outer_end);
    return tally;
}

#define PAIR_BLOCK (BLOCK_WARPS * LANES)
#define WARP_ID (BLOCK_WARPS == 1 ? BLOCK_ID : GLOBAL_ID / LANES)

enum { OUTPUT_FORCES = 1, OUTPUT_ENERGY = 2 };

FUNCTION void compute_direct(PARAMETERS(PAIR_ARGUMENTS), Evaluator evaluator, LOCAL Warp *warps,
                             int outputs) {
    LOCAL Warp *warp = warps + WARP_ID % BLOCK_WARPS;
    const bool wants_forces = outputs & OUTPUT_FORCES, wants_energy = outputs & OUTPUT_ENERGY;
    const bool is_finite = !state[STATE_NOT_FINITE], takes_pairs = WARP_ID < pair_warps;
    const int stored = (int)(state[STATE_CLUSTERS] * LIST_PARTS + state[first_counter + LIST_LATER_SEGMENTS]);
    const int segment_count = is_finite && takes_pairs ? stored : 0;
    for (int i = WARP_ID; i < segment_count; i += pair_warps) {
        const Tally tally =
            compute_segment(warp, segments + i, wants_forces, BITS_FLOAT(state[STATE_MAX_DISPLACEMENT]), box,
                            sorted, displacements, pool, evaluator, sums);
        if (wants_energy)
            store_tally(energies, tally);
        store_derivatives(derivatives, tally);
    }
}

// One kernel for each set of outputs, so that the compiler drops the work for the other.
#define DIRECT_KERNEL(name, outputs)                                                                         \
    SIZED_KERNEL(PAIR_BLOCK, PAIR_RESIDENT)                                                                  \
    void name(PARAMETERS(PAIR_ARGUMENTS) EVALUATOR_PARAMETERS) {                                             \
        SHARED Warp warps[BLOCK_WARPS];                                                                      \
        const Evaluator evaluator = EVALUATOR_NAMES;                                                         \
        compute_direct(NAMES(PAIR_ARGUMENTS) evaluator, warps, outputs);                                     \
    }

DIRECT_KERNEL(direct_both, OUTPUT_FORCES | OUTPUT_ENERGY)
#if !ANALYSIS
DIRECT_KERNEL(direct_forces, OUTPUT_FORCES)
DIRECT_KERNEL(direct_energy, OUTPUT_ENERGY)
#endif
