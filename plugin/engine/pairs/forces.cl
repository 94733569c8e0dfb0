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
    Segment segment;
    Votes votes;
} Warp;

FUNCTION LOCAL uint *staged_entries(LOCAL Warp *warp) {
    return warp->room.stage.entries + FAR_PLACES;
}

// The last bin whose entries may be inside the cutoff by now. When the list was built, such a pair was
// within
//
//     reach = (cutoff + the cluster's largest displacement + the largest of all + margin) / shrinkage
FUNCTION int last_reachable_bin(LOCAL const Warp *warp, GLOBAL const DeviceBox *box, float max_displacement) {
    float displacement = 0;
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        displacement = fmax(displacement, warp->cluster.displacements[i]);
    }
    const real reach = (CUTOFF + displacement + max_displacement + box->margin) / box->shrinkage;
    const real shell = (reach * reach - CUTOFF_SQUARED) * SHELLS_PER_NM2;
    return BIN_FIRST_SHELL + (int)clamped(shell, 0, SHELL_COUNT - 1);
}

// Two outer entries for each lane.
typedef struct OuterPair {
    uint entries[2];
} OuterPair;

// The outer entries from `next` to `end`. To hide the memory's latency, a lane loads its entries two turns
// ahead
// (`later`), and their atoms one turn ahead (`coming`).
typedef struct Pruning {
    int next, end;
    GLOBAL const uint *unread; // the lane's first
    int unread_count;          // from there to the end
    OuterPair coming, later;
} Pruning;

FUNCTION void load_outer(Pruning *pruning) {
    pruning->coming = pruning->later;
    UNROLL for (int k = 0; k < 2; k++) {
        pruning->later.entries[k] =
            k * LANES < pruning->unread_count ? pruning->unread[k * LANES] : FAR_ENTRY;
    }
    pruning->unread += 2 * LANES;
    pruning->unread_count -= 2 * LANES;
}

FUNCTION Pruning start_pruning(GLOBAL const uint *list, int next, int end) {
    Pruning pruning = {next, end, list + (uint)(next + LANE), end - next - LANE};
    load_outer(&pruning);
    load_outer(&pruning);
    return pruning;
}

FUNCTION void load_outer_atoms(OuterPair pair, GLOBAL const real4 *sorted, real4 *atoms) {
    UNROLL for (int k = 0; k < 2; k++) {
        atoms[k] = sorted[entry_slot(pair.entries[k])];
    }
}

// Appends survivors until the end or until the stage is full, and returns the new count.
FUNCTION int prune(LOCAL Warp *warp, Pruning *pruning, int count, bool suits_halves,
                   GLOBAL const real4 *sorted) {
    real4 atoms[2];
    load_outer_atoms(pruning->coming, sorted, atoms);
    finish_copy();
    const Probe probe = probe_of(&warp->cluster.probe, suits_halves);
    const real3 origin = xyz(warp->cluster.atoms[0]);
    NO_UNROLL while (pruning->next < pruning->end && count <= STAGE_CAPACITY - 2 * LANES) {
        const OuterPair pair = pruning->coming;
        real3 offsets[2];
        UNROLL for (int k = 0; k < 2; k++) {
            offsets[k] = minus(entry_position(&warp->cluster, pair.entries[k], atoms[k]), origin);
        }
        pruning->next += 2 * LANES;
        if (pruning->next < pruning->end) {
            load_outer_atoms(pruning->later, sorted, atoms);
            load_outer(pruning);
        }
        float squares[2];
        find_nearest_squares(&probe, offsets, squares);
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

// What a round needs: how many of the cluster's atoms count as full, and whether its entries may have masks.
typedef struct RoundKind {
    int full_atoms;
    bool is_masked;
} RoundKind;

FUNCTION RoundKind round_kind(int full_atoms, bool is_masked) {
    const RoundKind kind = {full_atoms, is_masked};
    return kind;
}

// No round needs more than the one before it.
FUNCTION void load_round(LOCAL Warp *warp, Rounds *rounds, GLOBAL const real4 *sorted, Evaluator evaluator,
                         RoundKind kind) {
    const uint mask = (uint)(rounds->place - rounds->first_masked);
    rounds->entry = staged_entries(warp)[rounds->place];
    rounds->atom = sorted[entry_slot(rounds->entry)];
    if (kind.full_atoms > 0)
        rounds->payload = payload_at(evaluator, entry_slot(rounds->entry));
    if (kind.is_masked)
        rounds->excluded = mask < (uint)rounds->masked ? rounds->masks[mask] : 0;
    KEEP_LOADS_AHEAD();
}

// The rounds that hold any entry from `first` on.
FUNCTION void compute_rounds(LOCAL Warp *warp, Rounds *rounds, int first, GLOBAL const real4 *sorted,
                             Evaluator evaluator, GLOBAL ForceSum *sums, Share *share, Tally *tally,
                             bool wants_forces, RoundKind kind) {
    NO_UNROLL while (rounds->top > first) {
        const uint entry = rounds->entry;
        const Neighbour other = {entry_position(&warp->cluster, entry, rounds->atom), rounds->atom.w,
                                 prepare_atom(rounds->payload), rounds->excluded};
        rounds->top -= LANES;
        rounds->place -= LANES;
        load_round(warp, rounds, sorted, evaluator, kind);
        const real3 force =
            compute_pairs(&warp->cluster, share, other, evaluator, tally, kind.full_atoms, kind.is_masked);
        if (wants_forces)
            add_lane_forces(&warp->room.stage.relay, sums, entry_slot(entry), force, entry != FAR_ENTRY);
    }
}

// The stage holds `count` entries, which begin with the segment's inner ones from `first` on.
FUNCTION void compute_stage(LOCAL Warp *warp, int cluster, GLOBAL const uint *list, int first, int count,
                            GLOBAL const real4 *sorted, Evaluator evaluator, GLOBAL ForceSum *sums,
                            Tally *tally, int outputs) {
    LOCAL const int *ends = warp->segment.ends;
    const bool wants_forces = outputs & OUTPUT_FORCES;
    Rounds rounds = {(GLOBAL const uchar *)(list + ends[BIN_COUNT - 1]), count, count - LANES + LANE,
                     ends[BIN_FULL] - first, ends[BIN_MASKED] - ends[BIN_FULL]};
    load_round(warp, &rounds, sorted, evaluator, round_kind(CLUSTER_SIZE, true));
    Share share = start_share(&warp->cluster);
    const int first_full = max(ends[BIN_LIGHT] - first, 0);
    const bool needs_all = EVALUATES_GENERATED || share.full >> CLUSTER_SIZE / 2;
    // Each kind of round takes time to compile, so only a step's kernel on a GPU has them all.
    const bool has_unmasked = !CPU_DEVICE && !EVALUATES_GENERATED && outputs == OUTPUT_FORCES;
    const int first_masked = has_unmasked ? max(rounds.first_masked, 0) : first_full;
#define COMPUTE_ROUNDS(first, full_atoms, is_masked)                                                         \
    compute_rounds(warp, &rounds, first, sorted, evaluator, sums, &share, tally, wants_forces,               \
                   round_kind(full_atoms, is_masked))
    COMPUTE_ROUNDS(needs_all ? first_masked : count, CLUSTER_SIZE, true);
    if (has_unmasked)
        COMPUTE_ROUNDS(needs_all ? first_full : count, CLUSTER_SIZE, false);
    if (!EVALUATES_GENERATED)
        COMPUTE_ROUNDS(first_masked, CLUSTER_SIZE / 2, true);
    if (has_unmasked)
        COMPUTE_ROUNDS(first_full, CLUSTER_SIZE / 2, false);
    if (EVALUATES_BUILT_IN) // only it acts between light atoms
        COMPUTE_ROUNDS(0, 0, false);
    if (wants_forces)
        add_cluster_forces(&warp->room.forces, sums, common_value(cluster), share.forces);
}

// Most segments fill the stage only once.
FUNCTION void compute_segment(LOCAL Warp *warp, int cluster, int end, bool suits_halves,
                              GLOBAL const real4 *sorted, GLOBAL const uint *pool, Evaluator evaluator,
                              GLOBAL ForceSum *sums, Tally *tally, int outputs) {
    for (int next = 0; next < end;) {
        GLOBAL const uint *list = pool + (size_t)warp->segment.start * POOL_UNIT;
        const int inner_end = warp->segment.ends[BIN_MASKED];
        const int first = min(next, inner_end), copied = min(inner_end - first, STAGE_CAPACITY);
        SYNC_LANES();
        start_copy(staged_entries(warp), list + first, copied);
        Pruning pruning = start_pruning(list, next + copied, end);
        // A large list does not stay in the cache, so fetch the masks and the later shells.
        const int line = LANE == 0 ? warp->segment.ends[BIN_COUNT - 1]
                                   : pruning.next + 4 * LANES + (LANE - 1) * PREFETCH_WORDS;
        if (LANE == 0 || line < end)
            prefetch_line(list + (uint)(line - 1));
        UNROLL for (int place = 0; place < FAR_PLACES; place += LANES) {
            warp->room.stage.entries[place + LANE] = FAR_ENTRY;
        }
        // While inner entries are left, the stage is full and this adds none.
        const int count = prune(warp, &pruning, copied, suits_halves, sorted);
        next = pruning.next;
        compute_stage(warp, cluster, list, first, count, sorted, evaluator, sums, tally, outputs);
    }
}

FUNCTION void load_segment(LOCAL Warp *warp, GLOBAL const Segment *segment) {
    FOR_EACH_BY_ALL_LANES(word, (int)(sizeof(Segment) / sizeof(int))) {
        ((LOCAL int *)&warp->segment)[word] = ((GLOBAL const int *)segment)[word];
    }
}

FUNCTION void compute_list(PARAMETERS(PAIR_ARGUMENTS), Evaluator evaluator, LOCAL Warp *warp, int task,
                           int outputs) {
    const int cluster = CLUSTER_OF(division, task);
    const float max_displacement = BITS_FLOAT(state[STATE_MAX_DISPLACEMENT]);
    load_segment(warp, segments + task);
    load_images(&warp->cluster, box, make_real3(0, 0, 0));
    const bool suits_halves =
        load_cluster(&warp->cluster, &warp->votes, cluster, CUTOFF, sorted, evaluator, displacements);
    const int last_bin = last_reachable_bin(warp, box, max_displacement);
    for (;;) {
        Tally tally = empty_tally();
        const int end = warp->segment.ends[last_bin];
        compute_segment(warp, cluster, end, suits_halves, sorted, pool, evaluator, sums, &tally, outputs);
        if (outputs & OUTPUT_ENERGY)
            store_tally(energies, tally);
        store_derivatives(derivatives, tally);
        const int next = warp->segment.next;
        if (next == 0)
            return;
        SYNC_LANES();
        load_segment(warp, segments + next);
        SYNC_LANES();
    }
}
