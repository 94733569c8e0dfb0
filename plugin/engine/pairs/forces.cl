// The pair kernel. A warp takes a segment, prunes its outer entries to those now inside the cutoff, and meets
// them and the inner entries. Only the shells that atoms can have come from are looked at.
#include "pairs/arguments.h"
#include "pairs/cluster.cl"

#define SURVIVOR_CAPACITY (128 + LANES)

typedef struct Warp {
    Cluster cluster;
    uint survivors[SURVIVOR_CAPACITY];
    Exchange exchange;
} Warp;

// The end of the entries that may be inside the cutoff by now.
FUNCTION int reachable_end(LOCAL const Cluster *cluster, GLOBAL const Segment *RESTRICT segment,
                           GLOBAL const DeviceBox *RESTRICT box, real max_displacement) {
    real displacement = 0;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) displacement =
        fmax(displacement, cluster->displacements[i]);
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
    // Loaded ahead, as in a Feed.
    uint coming = list[(uint)min(*next + LANE, end - 1)],
         later = list[(uint)min(*next + LANES + LANE, end - 1)];
    real4 coming_atom = sorted[entry_slot(coming)];
    const Probes probes = probes_of(&warp->cluster);
    NO_UNROLL for (; *next < end && count <= SURVIVOR_CAPACITY - LANES; *next += LANES) {
        const uint entry = coming;
        const real3 position = entry_position(box, entry, coming_atom);
        coming = later;
        coming_atom = sorted[entry_slot(coming)];
        later = list[(uint)min(*next + 2 * LANES + LANE, end - 1)];
        const bool near = nearest_squared(&probes, position) < CUTOFF_SQUARED && *next + LANE < end;
        const LaneMask found = ballot(&warp->exchange, near);
        if (near)
            warp->survivors[count + lanes_before(found)] = entry;
        count += COUNT_BITS(found);
    }
    SYNC_LANES();
    return count;
}

// Hands out the survivors, then the segment's inner entries, a round at a time. Entries are loaded two rounds
// ahead, and their atoms one. Lanes past the end repeat the last entry.
typedef struct Feed {
    GLOBAL const uint *list, *masks;
    int survivors, masked, total, base;
    uint coming, later;
    real4 coming_atom;
    Payload coming_payload;
} Feed;

FUNCTION uint entry_at(LOCAL const Warp *warp, const Feed *feed, int place, bool may_be_survivor) {
    place = min(place, feed->total - 1);
    return may_be_survivor && place < feed->survivors ? warp->survivors[place]
                                                      : feed->list[(uint)(place - feed->survivors)];
}

// The rounds that start before `end`. The last three arguments are constants. Only masked rounds hold
// survivors.
FUNCTION void meet_rounds(LOCAL Warp *warp, Feed *feed, int end, GLOBAL const DeviceBox *RESTRICT box,
                          GLOBAL const real4 *RESTRICT sorted, Evaluator evaluator, GLOBAL ForceSum *sums,
                          real3 *forces, Tally *tally, bool wants_forces, int full_atoms, bool masked) {
    NO_UNROLL for (; feed->base < end; feed->base += LANES) {
        const int place = feed->base + LANE, slot = entry_slot(feed->coming);
        Neighbour other = {entry_position(box, feed->coming, feed->coming_atom), feed->coming_atom.w,
                           feed->coming_payload, 0};
        if (place >= feed->total)
            other.position.x = -FAR_AWAY;
        if (masked && (uint)(place - feed->survivors) < (uint)feed->masked)
            other.excluded = feed->masks[place - feed->survivors];
        feed->coming = feed->later;
        feed->later = entry_at(warp, feed, place + 2 * LANES, masked);
        feed->coming_atom = sorted[entry_slot(feed->coming)];
        if (full_atoms > 0)
            feed->coming_payload = payload_at(evaluator, entry_slot(feed->coming));
        const real3 force = meet(&warp->cluster, other, evaluator, forces, tally, full_atoms, masked);
        if (wants_forces)
            add_lane_forces(&warp->exchange, sums, slot, force, place < feed->total);
    }
}

FUNCTION Tally meet_segment(LOCAL Warp *warp, GLOBAL const Segment *RESTRICT segment, bool wants_forces,
                            real max_displacement, GLOBAL const DeviceBox *RESTRICT box,
                            GLOBAL const real4 *RESTRICT sorted, GLOBAL const float *RESTRICT displacements,
                            GLOBAL const uint *RESTRICT pool, Evaluator evaluator, GLOBAL ForceSum *sums) {
    LOCAL Cluster *cluster = &warp->cluster;
    GLOBAL const uint *list = pool + (size_t)segment->start * POOL_UNIT;
    const int stored = segment->ends[BIN_COUNT - 1], masked = segment->ends[BIN_MASKED];
    const int full_end = segment->ends[BIN_FULL], inner_end = segment->ends[BIN_LIGHT];
    // The masks and the likely entries, which the list's size may have pushed out of the cache.
    const int line = (LANE - 1) * PREFETCH_WORDS;
    if (line < segment->ends[BIN_FIRST_SHELL + SHELL_COUNT / 2])
        prefetch_line(list + (line < 0 ? stored : line));
    load_cluster(cluster, segment->cluster, sorted, evaluator, displacements);
    const int outer_end = reachable_end(cluster, segment, box, max_displacement);
    bool is_late_atom_full = false;
    UNROLL for (int i = CLUSTER_SIZE / 2; i < CLUSTER_SIZE; i++) is_late_atom_full |=
        is_full(cluster->sites[i]);

    Tally tally = empty_tally();
    int pruned = inner_end;
    do {
        const int survivors = prune(warp, list, &pruned, outer_end, box, sorted);
        const int total = survivors + (pruned < outer_end ? 0 : inner_end);
        if (total == 0)
            break;
        real3 forces[CLUSTER_SIZE];
        UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) forces[i] = make_real3(0, 0, 0);
        Feed feed = {list, list + stored, survivors, masked, total, 0};
        feed.coming = entry_at(warp, &feed, LANE, true);
        feed.later = entry_at(warp, &feed, LANES + LANE, true);
        feed.coming_atom = sorted[entry_slot(feed.coming)];
        feed.coming_payload = payload_at(evaluator, entry_slot(feed.coming));
        meet_rounds(warp, &feed, min(survivors + (is_late_atom_full ? full_end : masked), total), box, sorted,
                    evaluator, sums, forces, &tally, wants_forces, CLUSTER_SIZE, true);
        meet_rounds(warp, &feed, min(survivors + full_end, total), box, sorted, evaluator, sums, forces,
                    &tally, wants_forces, CLUSTER_SIZE / 2, false);
        if (EVALUATES_BUILT_IN) // which alone has weights
            meet_rounds(warp, &feed, total, box, sorted, evaluator, sums, forces, &tally, wants_forces, 0,
                        false);
        if (wants_forces)
            add_cluster_forces(&warp->exchange, sums, segment->cluster, forces);
    } while (pruned < outer_end);
    return tally;
}

// Each lane takes one of the terms from `first` on.
FUNCTION Tally meet_listed(LOCAL Warp *warp, int first, int count, bool wants_forces,
                           GLOBAL const DeviceBox *RESTRICT box, GLOBAL const int *RESTRICT slots,
                           GLOBAL const int *RESTRICT domains, Evaluator evaluator, GLOBAL ForceSum *sums) {
    ListedPair pair = no_listed_pair();
#if EVALUATES_BUILT_IN
    if (first + LANE < count)
        pair = listed_pair(evaluator.built_in, first + LANE, box, slots, domains);
#endif
    if (wants_forces) {
        add_lane_forces(&warp->exchange, sums, pair.slots[0], times(pair.force, -1), pair.slots[0] >= 0);
        add_lane_forces(&warp->exchange, sums, pair.slots[1], pair.force, pair.slots[1] >= 0);
    }
    return pair.tally;
}

#define WARP_ID (BLOCK_WARPS == 1 ? BLOCK_ID : GLOBAL_ID / LANES)

// The warps past `pair_warps` take the listed terms, which saves a launch and fills the kernel's tail.
#define DIRECT_KERNEL(name, wants_forces, wants_energy)                                                      \
    SIZED_KERNEL(BLOCK_WARPS *LANES, PAIR_RESIDENT)                                                          \
    void name(PARAMETERS(PAIR_ARGUMENTS) EVALUATOR_PARAMETERS) {                                             \
        SHARED Warp warps[BLOCK_WARPS];                                                                      \
        LOCAL Warp *warp = warps + WARP_ID % BLOCK_WARPS;                                                    \
        const Evaluator evaluator = EVALUATOR_NAMES;                                                         \
        const bool is_finite = !state[STATE_NOT_FINITE], takes_pairs = WARP_ID < pair_warps;                 \
        const int stored =                                                                                   \
            (int)(state[STATE_CLUSTERS] * LIST_PARTS + state[first_counter + LIST_LATER_SEGMENTS]);          \
        const int segment_count = is_finite && takes_pairs ? stored : 0;                                     \
        for (int i = WARP_ID; i < segment_count; i += pair_warps) {                                          \
            const Tally tally =                                                                              \
                meet_segment(warp, segments + i, wants_forces, BITS_FLOAT(state[STATE_MAX_DISPLACEMENT]),    \
                             box, sorted, displacements, pool, evaluator, sums);                             \
            if (wants_energy)                                                                                \
                store_tally(energies, tally);                                                                \
            store_derivatives(derivatives, tally);                                                           \
        }                                                                                                    \
        for (int i = (WARP_ID - pair_warps) * LANES; is_finite && !takes_pairs && i < listed_count;          \
             i += GLOBAL_SIZE - pair_warps * LANES) {                                                        \
            const Tally tally =                                                                              \
                meet_listed(warp, i, listed_count, wants_forces, box, slots, domains, evaluator, sums);      \
            if (wants_energy)                                                                                \
                store_tally(energies, tally);                                                                \
        }                                                                                                    \
    }

DIRECT_KERNEL(direct_both, true, true)
#if !ANALYSIS
DIRECT_KERNEL(direct_forces, true, false)
DIRECT_KERNEL(direct_energy, false, true)
#endif
