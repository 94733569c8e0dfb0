// Builds one part of one cluster's list, with one warp. A lane first tests one nearby cluster by its bounding
// box, and those that pass are the candidates. It then tests one atom of a candidate, and gives it a bin. A
// last pass stores the atoms in the order of their bins, as a segment.
#include "pairs/arguments.h"
#include "pairs/masks.cl"
#include "pairs/walk.cl"

#define NO_BIN BIN_COUNT // for an atom that is not listed
#define BIN_BITS 4
#define BIN_ROOM (1 << BIN_BITS)

typedef char BinsFit[NO_BIN < BIN_ROOM ? 1 : -1];

#define PEER_WORDS ((LANES + 31) / 32)

typedef struct Search {
    Cluster cluster;
    uchar bins[SEGMENT_CLUSTERS * CLUSTER_SIZE / 2]; // of the two atoms that a lane tests at once
    Walk walk;                                       // between segments, where it would take registers
    Run runs[LANES];
    // Clusters, as the entries of their first atoms. Some may be left for the next segment, and far entries
    // follow them.
    uint candidates[SEGMENT_CLUSTERS + 3 * LANES];
    uint filter[FILTER_WORDS];
    uint bin_sizes[BIN_ROOM], next_places[BIN_ROOM], peers[BIN_ROOM][PEER_WORDS];
    uint start;
    int last_segment, next_task;
    Votes votes;
} Search;

// The cluster whose list is being built.
typedef struct Owner {
    int cluster, part, part_mask;
    real3 centre, reach;
} Owner;

FUNCTION Owner owner_of(Division division, int task, GLOBAL const real4 *bounds) {
    const int cluster = CLUSTER_OF(division, task), mask = (1 << PART_BITS(division, task)) - 1;
    const Owner owner = {cluster, task & mask, mask, xyz(bounds[2 * cluster]), xyz(bounds[2 * cluster + 1])};
    return owner;
}

FUNCTION void keep_walk(LOCAL Search *search, Walk walk) {
    if (LANE == 0)
        search->walk = walk;
    SYNC_LANES();
}

// Appends those of the run's next clusters that belong to this part of the list, and whose bounds are within
// its radius.
FUNCTION int test_clusters(LOCAL Search *search, Run *run, int count, const Owner *owner,
                           GLOBAL const DeviceBox *box, GLOBAL const real4 *bounds) {
    const real3 shift = xyz(box->images[run->image]);
    const real scale = 1 / LIST_RADIUS;
    bool is_near[2];
    UNROLL for (int k = 0; k < 2; k++) {
        const int other = run->next + k * LANES + LANE;
        GLOBAL const real4 *own = bounds + 2 * (uint)min(other, run->end - 1);
        const real3 apart = plus(minus(xyz(own[0]), owner->centre), shift);
        const real3 room = plus_times(times(owner->reach, -scale), absolute(apart), scale);
        const real3 gap = make_real3(saturated_multiply_add(own[1].x, -scale, room.x),
                                     saturated_multiply_add(own[1].y, -scale, room.y),
                                     saturated_multiply_add(own[1].z, -scale, room.z));
        is_near[k] = (dot3(gap, gap) < 1) & (other < run->end) & is_found_here(run, other, apart.x) &
                     ((other & owner->part_mask) == owner->part);
    }
    UNROLL for (int k = 0; k < 2; k++) {
        const uint entry = (uint)run->image << SLOT_BITS | (uint)((run->next + LANE) * CLUSTER_SIZE);
        count = append_kept(&search->votes, search->candidates, count, entry, is_near[k]);
        run->next += LANES;
    }
    return count;
}

// Walks on until there are candidates enough for a segment, and returns their number.
FUNCTION int collect_candidates(LOCAL Search *search, Walk *walk, int count, const Owner *owner, Grid grid,
                                GLOBAL const DeviceBox *box, GLOBAL const real4 *bounds,
                                GLOBAL const int *cell_starts, GLOBAL const int *column_starts) {
    while (count < SEGMENT_CLUSTERS && !is_over(*walk)) {
        if (walk->run.next >= walk->run.end && walk->taken == walk->stored)
            plan_runs(search->runs, &search->votes, walk, grid, owner->cluster, cell_starts, column_starts);
        if (walk->run.next >= walk->run.end && walk->taken < walk->stored)
            walk->run = search->runs[walk->taken++];
        NO_UNROLL while (count < SEGMENT_CLUSTERS && walk->run.next < walk->run.end) {
            count = test_clusters(search, &walk->run, count, owner, box, bounds);
        }
    }
    search->candidates[count + LANE] = FAR_ENTRY;
    SYNC_LANES();
    return count;
}

// The candidates' atom number `first + offset`, where `first` is a multiple of LANES.
FUNCTION uint candidate_entry(LOCAL const Search *search, uint first, uint offset) {
    const uint index = LANES < CLUSTER_SIZE ? first + offset : offset;
    return search->candidates[(LANES < CLUSTER_SIZE ? 0 : first / CLUSTER_SIZE) + index / CLUSTER_SIZE] +
           index % CLUSTER_SIZE;
}

typedef struct Candidate {
    uint entry;
    real4 atom;
    Payload payload;
} Candidate;

FUNCTION Candidate load_candidate(uint entry, GLOBAL const real4 *sorted, Evaluator evaluator) {
    const Candidate candidate = {entry, sorted[entry_slot(entry)], payload_at(evaluator, entry_slot(entry))};
    return candidate;
}

// Of the candidates' atom number `first + k * LANES + LANE`, where `first` is a multiple of 2 * LANES.
FUNCTION uint bin_of(LOCAL const Search *search, uint first, int k) {
    return search->bins[first / 2 + LANE] >> k * BIN_BITS & (BIN_ROOM - 1);
}

// Gives a bin to each of the candidates' atoms. A lane tests two at a time, and loads the next two before.
FUNCTION void bin_candidates(LOCAL Search *search, int atoms, const Probe *probe, Ownership ownership,
                             ExclusionLookup lookup, GLOBAL const real4 *sorted, Evaluator evaluator) {
    for (int bin = LANE; bin < BIN_ROOM; bin += LANES)
        search->bin_sizes[bin] = search->peers[bin][0] = search->peers[bin][PEER_WORDS - 1] = 0;
    SYNC_LANES();
    Candidate coming[2];
    UNROLL for (int k = 0; k < 2; k++) {
        coming[k] = load_candidate(candidate_entry(search, 0, k * LANES + LANE), sorted, evaluator);
    }
    NO_UNROLL for (int first = 0; first < atoms; first += 2 * LANES) {
        const Candidate now[2] = {coming[0], coming[1]};
        UNROLL for (int k = 0; k < 2; k++) {
            coming[k] =
                load_candidate(candidate_entry(search, first, (2 + k) * LANES + LANE), sorted, evaluator);
        }
        KEEP_LOADS_AHEAD();
        real3 offsets[2];
        int inner_bins[2];
        UNROLL for (int k = 0; k < 2; k++) {
            const uint slot = entry_slot(now[k].entry);
            const uint foreign = foreign_mask(ownership, slot, lookup.slot_atoms, lookup.domains);
            offsets[k] = entry_position(&search->cluster, now[k].entry, now[k].atom);
            const bool full = is_full(prepare_atom(now[k].payload));
            // Only the built-in evaluator acts on a light atom.
            const bool is_idle = is_all_foreign(ownership, foreign) || (!HAS_BUILT_IN && !full);
            const bool is_masked = may_be_excluded(search->filter, slot) || foreign;
            inner_bins[k] = is_idle ? NO_BIN : is_masked ? BIN_MASKED : full ? BIN_FULL : BIN_LIGHT;
        }
        float squares[2];
        find_nearest_squares(probe, offsets, squares);
        uint both = 0;
        UNROLL for (int k = 0; k < 2; k++) {
            const float shell_bin = squares[k] * (float)SHELLS_PER_NM2 +
                                    (float)(BIN_FIRST_SHELL - CUTOFF_SQUARED * SHELLS_PER_NM2);
            const bool is_inner = shell_bin < BIN_FIRST_SHELL || inner_bins[k] >= BIN_MASKED;
            const int bin = !(shell_bin < BIN_COUNT) ? NO_BIN : is_inner ? inner_bins[k] : (int)shell_bin;
            ATOMIC_ADD(&search->bin_sizes[bin], 1u);
            both |= (uint)bin << k * BIN_BITS;
        }
        search->bins[(uint)first / 2 + LANE] = (uchar)both;
    }
    SYNC_LANES();
    for (int bin = LANE; bin <= BIN_COUNT; bin += LANES) {
        uint before = 0;
        UNROLL for (int other = 0; other < BIN_COUNT; other++) {
            before += other < bin ? search->bin_sizes[other] : 0;
        }
        search->next_places[bin] = before;
    }
    SYNC_LANES();
}

#define NO_ROOM 0xffffffffu

// One lane takes room in the pool and describes the segment.
FUNCTION void open_segment(LOCAL Search *search, Division division, int task, bool is_first, uint pool_units,
                           GLOBAL uint *state, GLOBAL uint *counters, GLOBAL Segment *segments) {
    LOCAL const int *ends = (LOCAL const int *)search->next_places + 1;
    const int words = ends[BIN_COUNT - 1] + divide_up(ends[BIN_MASKED] - ends[BIN_FULL], 4);
    const uint units = (uint)divide_up(max(words, is_first ? 0 : LEAST_LATER_SEGMENT), POOL_UNIT);
    // The count goes on past the pool's end, to tell the host what is needed, but must not wrap.
    const uint start = ATOMIC_ADD(&counters[LIST_POOL_USED], units);
    if (start >= 0x80000000u)
        ATOMIC_ADD(&counters[LIST_POOL_USED], 0u - units);
    const bool fits = start + units <= pool_units;
    search->start = fits ? start : NO_ROOM;
    if (!fits)
        ATOMIC_OR(&state[STATE_OVERFLOW], 1u);
    if (!fits && !is_first)
        return;
    int index = task;
    if (!is_first) {
        index = TASK_COUNT(division, (int)state[STATE_CLUSTERS]) +
                (int)ATOMIC_ADD(&counters[LIST_LATER_SEGMENTS], 1u);
        segments[search->last_segment].next = index;
    }
    search->last_segment = index;
    GLOBAL Segment *segment = segments + index;
    segment->next = 0;
    segment->start = fits ? start : 0;
    for (int bin = 0; bin < BIN_COUNT; bin++)
        segment->ends[bin] = fits ? ends[bin] : 0;
}

// All lanes call this. Places follow the candidates' order, which keeps neighbours in memory together. Sums
// of integers are to repeat exactly, so for them the lanes' order can't be left to the atomics.
FUNCTION uint take_place(LOCAL Search *search, uint bin) {
#if FLOAT_SUMS || LANES == 1
    return bin == NO_BIN ? 0 : ATOMIC_ADD(&search->next_places[bin], 1u);
#else
    LOCAL uint *words = search->peers[bin];
    if (bin != NO_BIN)
        ATOMIC_OR(&words[LANE / 32], 1u << LANE % 32);
    SYNC_LANES();
    const LaneMask peers = (LaneMask)(words[0] | (uint64)words[PEER_WORDS - 1] << 32);
    const uint first = search->next_places[bin];
    SYNC_LANES();
    if (bin != NO_BIN && lanes_before(peers) == 0) {
        search->next_places[bin] = first + COUNT_BITS(peers);
        words[0] = words[PEER_WORDS - 1] = 0;
    }
    SYNC_LANES();
    return first + lanes_before(peers);
#endif
}

FUNCTION void store_segment(LOCAL Search *search, int atoms, int cluster, Ownership ownership,
                            ExclusionLookup lookup, GLOBAL uint *list) {
    NO_UNROLL for (int first = 0; first < atoms; first += 2 * LANES) {
        UNROLL for (int k = 0; k < 2; k++) {
            const uint bin = bin_of(search, first, k),
                       entry = candidate_entry(search, first, k * LANES + LANE);
            const uint place = take_place(search, bin);
            if (bin != NO_BIN)
                list[place] = entry;
        }
    }
    SYNC_LANES_GLOBAL();
    GLOBAL uchar *masks = (GLOBAL uchar *)(list + search->next_places[BIN_COUNT]);
    GLOBAL const uint *masked = list + search->next_places[BIN_MASKED - 1];
    NO_UNROLL for (uint k = LANE; k < search->bin_sizes[BIN_MASKED]; k += LANES) {
        masks[k] = (uchar)exclusion_mask(masked[k], cluster, ownership, lookup);
    }
}

// The pairs of a segment that found no room. Only rounding can put one of the first shell inside the cutoff.
FUNCTION Tally compute_unstored(LOCAL Search *search, int atoms, int cluster, Ownership ownership,
                                ExclusionLookup lookup, GLOBAL const DeviceBox *box,
                                GLOBAL const real4 *sorted, Evaluator evaluator, GLOBAL ForceSum *sums,
                                bool wants_forces) {
    Share share = start_share(&search->cluster);
    Tally tally = empty_tally();
    NO_UNROLL for (uint round = 0; round * LANES < (uint)atoms; round++) {
        const uint bin = bin_of(search, round / 2 * 2 * LANES, round % 2);
        if (bin > BIN_FIRST_SHELL)
            continue;
        const Candidate own = load_candidate(candidate_entry(search, round * LANES, LANE), sorted, evaluator);
        const Neighbour other = {plus(xyz(own.atom), xyz(box->images[own.entry >> SLOT_BITS])), own.atom.w,
                                 prepare_atom(own.payload),
                                 bin == BIN_MASKED ? exclusion_mask(own.entry, cluster, ownership, lookup)
                                                   : 0};
        const real3 force =
            compute_pairs(&search->cluster, &share, other, evaluator, &tally, CLUSTER_SIZE, true);
        if (wants_forces)
            add_force(sums, entry_slot(own.entry), force);
    }
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        if (wants_forces)
            add_unless_zero(sums, cluster * CLUSTER_SIZE + i, share.forces[i]);
    }
    return tally;
}

// What doesn't fit in the pool is computed on the spot, and the list is rebuilt at every evaluation until
// the host has grown the pool. So an overflow costs time, and never a pair.
FUNCTION void build_list(PARAMETERS(PAIR_ARGUMENTS), Evaluator evaluator, LOCAL Search *search, int task,
                         int outputs) {
    const ExclusionLookup lookup = {slots, slot_atoms, exclusion_starts, exclusions, domains};
    const int cluster = CLUSTER_OF(division, task);
    const Owner first_owner = owner_of(division, task, bounds);
    load_images(&search->cluster, box, xyz(sorted[cluster * CLUSTER_SIZE]));
    const bool suits_halves = load_cluster(&search->cluster, &search->votes, cluster, LIST_RADIUS, sorted,
                                           evaluator, displacements);
    fill_filter(search->filter, &search->votes, cluster, lookup);
    const Ownership ownership = ownership_of(cluster, slot_atoms, domains);
    Walk start = start_walk(grid, box, cluster_columns[cluster], first_owner.centre, first_owner.reach);
    if (is_all_foreign(ownership, ownership.lower))
        start.total = 0;
    keep_walk(search, start);
    int count = 0;
    for (bool is_first = true; is_first || count > 0 || !is_over(search->walk); is_first = false) {
        const Owner owner = owner_of(division, common_value(task), bounds);
        Walk walk = search->walk;
        count =
            collect_candidates(search, &walk, count, &owner, grid, box, bounds, cell_starts, column_starts);
        keep_walk(search, walk);
        const int atoms = min(count, SEGMENT_CLUSTERS) * CLUSTER_SIZE;
        const Probe probe = probe_of(&search->cluster.probe, suits_halves);
        bin_candidates(search, atoms, &probe, ownership, lookup, sorted, evaluator);
        const bool is_needed = is_first || search->next_places[BIN_COUNT] > 0;
        if (is_needed && LANE == 0)
            open_segment(search, division, task, is_first, pool_units, state, state + first_counter,
                         segments);
        SYNC_LANES();
        if (is_needed && search->start != NO_ROOM) {
            store_segment(search, atoms, cluster, ownership, lookup,
                          pool + (size_t)search->start * POOL_UNIT);
        } else if (is_needed && outputs) {
            const Tally tally = compute_unstored(search, atoms, cluster, ownership, lookup, box, sorted,
                                                 evaluator, sums, outputs & OUTPUT_FORCES);
            if (outputs & OUTPUT_ENERGY)
                store_tally_in_row(energies, task * LANES + LANE, tally);
            store_derivatives_in_row(derivatives, task * LANES + LANE, tally);
        }
        SYNC_LANES();
        count = max(count - SEGMENT_CLUSTERS, 0);
        for (int k = LANE; k < count; k += LANES)
            search->candidates[k] = search->candidates[SEGMENT_CLUSTERS + k];
        SYNC_LANES();
    }
}
