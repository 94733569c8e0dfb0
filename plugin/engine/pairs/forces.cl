// Computes one part of one cluster's list, with one warp, a segment at a time. It copies the segment's inner
// entries to local memory, and appends those outer ones that are now inside the cutoff, the survivors. In
// each round a lane then takes one of these, and computes that atom's pairs with the cluster's eight.
//
// The rounds go from the last entry to the first, so the one that isn't filled is of the cheapest kind.
#include "pairs/arguments.h"
#include "pairs/cluster.cl"

// The last round loads one more ahead.
#define FAR_PLACES (2 * LANES < 4 ? 4 : 2 * LANES)

typedef struct Stage {
    uint entries[FAR_PLACES + STAGE_CAPACITY];
    Relay relay;
} Stage;

typedef struct Warp {
    Cluster cluster;
    union {
        Stage stage;
        ClusterForces forces;
    } room;
    Votes votes;
} Warp;

FUNCTION LOCAL uint *staged_entries(LOCAL Warp *warp) {
    return warp->room.stage.entries + FAR_PLACES;
}

// The end of the entries that may be inside the cutoff by now. When the list was built, such a pair was
// within
//
//     reach = (cutoff + the cluster's largest displacement + the largest of all + margin) / shrinkage
FUNCTION int reachable_end(LOCAL const Cluster *cluster, GLOBAL const Segment *segment,
                           GLOBAL const DeviceBox *box, float max_displacement) {
    float displacement = 0;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        displacement = fmax(displacement, cluster->displacements[i]);
    }
    const real reach = (CUTOFF + displacement + max_displacement + box->margin) / box->shrinkage;
    const real shell = (reach * reach - CUTOFF_SQUARED) * SHELLS_PER_NM2;
    return segment->ends[BIN_FIRST_SHELL + (int)clamped(shell, 0, SHELL_COUNT - 1)];
}

// Two outer entries for each lane.
typedef struct OuterPair {
    uint entries[2];
} OuterPair;

FUNCTION OuterPair load_outer(GLOBAL const uint *list, int first, int end) {
    GLOBAL const uint *own = list + (uint)(first + LANE);
    const OuterPair pair = {
        {first + LANE < end ? own[0] : FAR_ENTRY, first + LANE + LANES < end ? own[LANES] : FAR_ENTRY}};
    return pair;
}

// The outer entries from `next` on. To hide the memory's latency, a lane loads its entries two turns ahead
// (`later`), and their atoms one turn ahead (`coming`).
typedef struct Pruning {
    GLOBAL const uint *list;
    int next;
    OuterPair coming, later;
} Pruning;

// Appends survivors until `end` or until the stage is full, and returns the new count.
FUNCTION int prune(LOCAL Warp *warp, Pruning *pruning, int end, int count, const Probe *probe,
                   GLOBAL const real4 *sorted) {
    const real3 origin = xyz(warp->cluster.atoms[0]);
    real4 atoms[2];
    UNROLL for (int k = 0; k < 2; k++) {
        atoms[k] = sorted[entry_slot(pruning->coming.entries[k])];
    }
    finish_copy();
    NO_UNROLL for (; pruning->next < end && count <= STAGE_CAPACITY - 2 * LANES; pruning->next += 2 * LANES) {
        const OuterPair pair = pruning->coming;
        const real4 now[2] = {atoms[0], atoms[1]};
        pruning->coming = pruning->later;
        if (pruning->next + 2 * LANES < end) {
            UNROLL for (int k = 0; k < 2; k++) {
                atoms[k] = sorted[entry_slot(pruning->coming.entries[k])];
            }
            pruning->later = load_outer(pruning->list, pruning->next + 4 * LANES, end);
        }
        KEEP_LOADS_AHEAD();
        real3 offsets[2];
        UNROLL for (int k = 0; k < 2; k++) {
            offsets[k] = minus(entry_position(&warp->cluster, pair.entries[k], now[k]), origin);
        }
        float squares[2];
        find_nearest_squares(probe, offsets, squares);
        UNROLL for (int k = 0; k < 2; k++) {
            count = append_kept(&warp->votes, staged_entries(warp), count, pair.entries[k],
                                squares[k] < (float)CUTOFF_SQUARED);
        }
    }
    SYNC_LANES();
    return count;
}

// The staged entries below `top`, and what a lane has loaded for the coming round.
typedef struct Rounds {
    GLOBAL const uchar *masks;
    int top, place; // the lane's
    int first_masked, masked;
    uint entry, excluded;
    real4 atom;
    Payload payload;
} Rounds;

FUNCTION void load_round(LOCAL Warp *warp, Rounds *rounds, GLOBAL const real4 *sorted, Evaluator evaluator,
                         bool is_light) {
    const int place = rounds->place;
    rounds->entry = staged_entries(warp)[place];
    rounds->atom = sorted[entry_slot(rounds->entry)];
    if (!is_light) {
        const uint mask = (uint)(place - rounds->first_masked);
        rounds->payload = payload_at(evaluator, entry_slot(rounds->entry));
        rounds->excluded = mask < (uint)rounds->masked ? rounds->masks[mask] : 0;
    }
    KEEP_LOADS_AHEAD();
}

// The rounds that hold any entry from `first` on. With no full atoms, they have no exclusions either.
FUNCTION void compute_rounds(LOCAL Warp *warp, Rounds *rounds, int first, GLOBAL const real4 *sorted,
                             Evaluator evaluator, GLOBAL ForceSum *sums, Share *share, Tally *tally,
                             bool wants_forces, int full_atoms) {
    NO_UNROLL while (rounds->top > first) {
        const Rounds now = *rounds;
        rounds->top -= LANES;
        rounds->place -= LANES;
        load_round(warp, rounds, sorted, evaluator, full_atoms == 0);
        const Neighbour other = {entry_position(&warp->cluster, now.entry, now.atom), now.atom.w,
                                 prepare_atom(now.payload), full_atoms > 0 ? now.excluded : 0};
        const real3 force = compute_pairs(&warp->cluster, share, other, evaluator, tally, full_atoms);
        if (wants_forces)
            add_lane_forces(&warp->room.stage.relay, sums, entry_slot(now.entry), force,
                            now.entry != FAR_ENTRY);
    }
}

// The stage holds `count` entries, which begin with the segment's inner ones from `first` on.
FUNCTION void compute_stage(LOCAL Warp *warp, int cluster, GLOBAL const Segment *segment,
                            GLOBAL const uint *list, int first, int count, GLOBAL const real4 *sorted,
                            Evaluator evaluator, GLOBAL ForceSum *sums, Tally *tally, int outputs) {
    const bool wants_forces = outputs & OUTPUT_FORCES;
    Rounds rounds = {(GLOBAL const uchar *)(list + segment->ends[BIN_COUNT - 1]), count, count - LANES + LANE,
                     segment->ends[BIN_FULL] - first, segment->ends[BIN_MASKED] - segment->ends[BIN_FULL]};
    load_round(warp, &rounds, sorted, evaluator, false);
    Share share = start_share(&warp->cluster, HOLDS_ATOMS && outputs == OUTPUT_FORCES);
    const int first_full = max(segment->ends[BIN_LIGHT] - first, 0);
    const bool needs_all = EVALUATES_GENERATED || share.full >> CLUSTER_SIZE / 2;
    compute_rounds(warp, &rounds, needs_all ? first_full : count, sorted, evaluator, sums, &share, tally,
                   wants_forces, CLUSTER_SIZE);
    if (!EVALUATES_GENERATED)
        compute_rounds(warp, &rounds, first_full, sorted, evaluator, sums, &share, tally, wants_forces,
                       CLUSTER_SIZE / 2);
    if (EVALUATES_BUILT_IN) // only it acts between light atoms
        compute_rounds(warp, &rounds, 0, sorted, evaluator, sums, &share, tally, wants_forces, 0);
    if (wants_forces)
        add_cluster_forces(&warp->room.forces, sums, common_value(cluster), share.forces);
}

// Most segments fill the stage only once.
FUNCTION void compute_segment(LOCAL Warp *warp, int cluster, GLOBAL const Segment *segment,
                              float max_displacement, GLOBAL const DeviceBox *box, GLOBAL const real4 *sorted,
                              GLOBAL const float *displacements, GLOBAL const uint *pool, Evaluator evaluator,
                              GLOBAL ForceSum *sums, Tally *tally, int outputs) {
    for (int next = 0, end = segment->ends[BIN_COUNT - 1]; next < end;) {
        GLOBAL const uint *list = pool + (size_t)segment->start * POOL_UNIT;
        const int inner_end = segment->ends[BIN_MASKED], stored = segment->ends[BIN_COUNT - 1];
        const int first = min(next, inner_end), copied = min(inner_end - first, STAGE_CAPACITY);
        SYNC_LANES();
        start_copy(staged_entries(warp), list + first, copied);
        next += copied;
        Pruning pruning = {list, next, load_outer(list, next, end), load_outer(list, next + 2 * LANES, end)};
        // A large list does not stay in the cache, so fetch the masks and the shells that may be read.
        const int line = LANE == 0 ? stored - 1 : next + 4 * LANES + (LANE - 1) * PREFETCH_WORDS;
        if (LANE == 0 || line < segment->ends[BIN_FIRST_SHELL + SHELL_COUNT / 2])
            prefetch_line(list + line);
        for (int place = LANE; place < FAR_PLACES; place += LANES)
            warp->room.stage.entries[place] = FAR_ENTRY;
        load_images(&warp->cluster, box, make_real3(0, 0, 0));
        const Probe probe = load_cluster(&warp->cluster, &warp->votes, common_value(cluster), CUTOFF, sorted,
                                         evaluator, displacements);
        end = reachable_end(&warp->cluster, segment, box, max_displacement);
        // While inner entries are left, the stage is full and this adds none.
        const int count = prune(warp, &pruning, end, copied, &probe, sorted);
        next = pruning.next;
        compute_stage(warp, cluster, segment, list, first, count, sorted, evaluator, sums, tally, outputs);
    }
}

FUNCTION void compute_list(PARAMETERS(PAIR_ARGUMENTS), Evaluator evaluator, LOCAL Warp *warp, int task,
                           int outputs) {
    const float max_displacement = BITS_FLOAT(state[STATE_MAX_DISPLACEMENT]);
    int index = task;
    do {
        Tally tally = empty_tally();
        compute_segment(warp, task / LIST_PARTS, segments + index, max_displacement, box, sorted,
                        displacements, pool, evaluator, sums, &tally, outputs);
        if (outputs & OUTPUT_ENERGY)
            store_tally(energies, tally);
        store_derivatives(derivatives, tally);
        index = segments[index].next;
    } while (index != 0);
}
