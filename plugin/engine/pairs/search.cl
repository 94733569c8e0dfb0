// Builds the pair list. A block is one warp, and takes one part of one cluster's list at a time. A lane first
// tests one nearby cluster by its bounding box, and then one atom of the clusters that passed. The warp
// collects the atoms within the list's radius in local memory, and stores them as a segment.
#include "pairs/arguments.h"
#include "pairs/masks.cl"
#include "pairs/walk.cl"

#define CANDIDATE_CAPACITY (160 + CLUSTER_BATCH * LANES)
#define CLUSTER_BATCH 2 // rounds of candidates whose loads are in flight together

typedef struct Search {
    Cluster cluster;
    Run runs[LANES];
    uint candidates[CANDIDATE_CAPACITY]; // clusters, as the entries of their first atoms
    uint filter[FILTER_WORDS];
    uint entries[SEGMENT_CAPACITY];
    uchar bins[SEGMENT_CAPACITY];
    int bin_counts[BIN_COUNT], bin_cursors[BIN_COUNT];
    uint start;
    Exchange exchange;
} Search;

// Appends those of the walk's next clusters that belong to this part of the list, and whose bounds are within
// its radius.
FUNCTION int test_clusters(LOCAL Search *search, Run *run, int count, int part,
                           GLOBAL const DeviceBox *RESTRICT box, GLOBAL const real4 *RESTRICT bounds,
                           real3 centre, real3 reach) {
    const real3 origin = minus(xyz(box->images[run->image]), centre);
    bool near[CLUSTER_BATCH];
    UNROLL for (int b = 0; b < CLUSTER_BATCH; b++) {
        const int other = max(min(run->next + b * LANES + LANE, run->end - 1), 0);
        const real3 apart = absolute(plus(xyz(bounds[2 * other]), origin));
        const real3 gap = most(minus(apart, plus(reach, xyz(bounds[2 * other + 1]))), make_real3(0, 0, 0));
        near[b] = dot3(gap, gap) < LIST_RADIUS * LIST_RADIUS && run->next + b * LANES + LANE < run->end &&
                  other % LIST_PARTS == part;
    }
    UNROLL for (int b = 0; b < CLUSTER_BATCH; b++) {
        const LaneMask found = ballot(&search->exchange, near[b]);
        if (near[b])
            search->candidates[count + lanes_before(found)] =
                (uint)run->image << SLOT_BITS | (uint)((run->next + LANE) * CLUSTER_SIZE);
        run->next += LANES;
        count += COUNT_BITS(found);
    }
    return count;
}

typedef struct Candidate {
    uint entry;
    real4 atom;
    Payload payload;
} Candidate;

FUNCTION Candidate load_candidate(LOCAL const Search *search, uint index, GLOBAL const real4 *RESTRICT sorted,
                                  Evaluator evaluator) {
    const uint entry = search->candidates[index / CLUSTER_SIZE] + index % CLUSTER_SIZE;
    const Candidate candidate = {entry, sorted[entry_slot(entry)], payload_at(evaluator, entry_slot(entry))};
    return candidate;
}

// Collects the candidates' atoms that are within the list radius, from `*next` until `end` or a full segment.
FUNCTION int test_atoms(LOCAL Search *search, int *next, int end, int count, Ownership ownership,
                        ExclusionLookup lookup, GLOBAL const DeviceBox *RESTRICT box,
                        GLOBAL const real4 *RESTRICT sorted, Evaluator evaluator) {
    if (*next >= end)
        return count;
    const Expansion expansion = expansion_of(&search->cluster);
    Candidate coming = load_candidate(search, min(*next + LANE, end - 1), sorted, evaluator);
    NO_UNROLL for (; *next < end && count <= SEGMENT_CAPACITY - LANES; *next += LANES) {
        const uint entry = coming.entry, slot = (uint)entry_slot(entry);
        const real3 position = entry_position(box, entry, coming.atom);
        const bool is_atom = *next + LANE < end && coming.atom.x != FAR_AWAY;
        const int inner_bin = is_full(prepare_atom(coming.payload)) ? BIN_FULL : BIN_LIGHT;
        const uint foreign = foreign_mask(ownership, slot, lookup.slot_atoms, lookup.domains);
        const bool needs_mask = may_be_excluded(search->filter, slot) || foreign;
        coming = load_candidate(search, min(*next + LANES + LANE, end - 1), sorted, evaluator);

        const real r2 = nearest_squared(&expansion, position);
        const int shell =
            (int)fmin((r2 * inverse_root(r2) - CUTOFF) * SHELLS_PER_NM, (real)(SHELL_COUNT - 1));
        const int bin = needs_mask ? BIN_MASKED : r2 > CUTOFF_SQUARED ? BIN_FIRST_SHELL + shell : inner_bin;
        const bool near = is_atom && !is_all_foreign(ownership, foreign) && r2 < LIST_RADIUS * LIST_RADIUS;
        const LaneMask found = ballot(&search->exchange, near);
        if (near) {
            const int place = count + lanes_before(found);
            search->entries[place] = entry;
            search->bins[place] = (uchar)bin;
            ATOMIC_ADD(&search->bin_counts[bin], 1);
        }
        count += COUNT_BITS(found);
    }
    return count;
}

#define NO_ROOM 0xffffffffu

// One lane takes room in the pool and describes the segment. A task's first segment is stored at the task's
// index.
FUNCTION void open_segment(LOCAL Search *search, int task, bool is_first, int count, uint pool_units,
                           GLOBAL uint *state, GLOBAL uint *counters, GLOBAL Segment *segments) {
    const uint units = (uint)divide_up(count + search->bin_counts[BIN_MASKED], POOL_UNIT);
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
    GLOBAL Segment *segment = segments + (is_first ? (uint)task
                                                   : state[STATE_CLUSTERS] * LIST_PARTS +
                                                         ATOMIC_ADD(&counters[LIST_LATER_SEGMENTS], 1u));
    segment->cluster = task / LIST_PARTS;
    segment->start = fits ? start : 0;
    int end = 0;
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        search->bin_cursors[bin] = end;
        end += search->bin_counts[bin];
        segment->ends[bin] = fits ? end : 0;
    }
}

// A stable sort by bin, which keeps neighbours in memory together and the sums' order fixed. The masked
// entries also move to the front of `search->entries`.
FUNCTION void store_entries(LOCAL Search *search, int count, GLOBAL uint *RESTRICT list) {
    for (int base = 0; base < count; base += LANES) {
        const bool is_entry = base + LANE < count;
        const int bin = is_entry ? search->bins[base + LANE] : BIN_COUNT;
        const uint entry = is_entry ? search->entries[base + LANE] : 0;
        LaneMask peers = ~(LaneMask)0 >> (8 * sizeof(LaneMask) - LANES);
        UNROLL for (int bit = 1; bit <= BIN_COUNT; bit *= 2) {
            const LaneMask set = ballot(&search->exchange, bin & bit);
            peers &= bin & bit ? set : ~set;
        }
        const int place = is_entry ? search->bin_cursors[bin] + lanes_before(peers) : 0;
        SYNC_LANES();
        if (is_entry) {
            list[place] = entry;
            if (bin == BIN_MASKED)
                search->entries[place] = entry;
            if (lanes_before(peers) == 0)
                search->bin_cursors[bin] = place + COUNT_BITS(peers);
        }
        SYNC_LANES();
    }
}

// What doesn't fit in the pool is computed on the spot, and the list is rebuilt at every evaluation until
// the host has grown the pool. So an overflow costs time, and never a pair.
SIZED_KERNEL(LANES, SEARCH_RESIDENT)
void search_pairs(PARAMETERS(SEARCH_ARGUMENTS) EVALUATOR_PARAMETERS) {
    const Evaluator evaluator = EVALUATOR_NAMES;
    const ExclusionLookup lookup = {slots, slot_atoms, exclusion_starts, exclusions, domains};
    SHARED Search storage;
    LOCAL Search *search = &storage;
    const int tasks = is_rebuilding(state) ? (int)state[STATE_CLUSTERS] * LIST_PARTS : 0;
    for (int task = BLOCK_ID; task < tasks; task += BLOCK_COUNT) {
        const int cluster = task / LIST_PARTS;
        load_cluster(&search->cluster, cluster, sorted, evaluator, displacements);
        fill_filter(search->filter, cluster, lookup);
        const Ownership ownership = ownership_of(cluster, slot_atoms, domains);
        const real3 centre = xyz(bounds[2 * cluster]), reach = xyz(bounds[2 * cluster + 1]);
        const int column = cluster_columns[cluster];
        Walk walk = start_walk(grid, box, column, centre, reach);
        if (is_all_foreign(ownership, ownership.lower))
            walk.total = 0;
        int candidate_atoms = 0, tested = 0;
        for (bool is_first = true; is_first || tested < candidate_atoms || !is_over(&walk);
             is_first = false) {
            for (int bin = LANE; bin < BIN_COUNT; bin += LANES)
                search->bin_counts[bin] = 0;
            int count = 0;
            while (count <= SEGMENT_CAPACITY - LANES && (tested < candidate_atoms || !is_over(&walk))) {
                SYNC_LANES();
                if (tested >= candidate_atoms) {
                    int candidates = 0;
                    while (candidates <= CANDIDATE_CAPACITY - CLUSTER_BATCH * LANES && !is_over(&walk)) {
                        if (walk.run.next >= walk.run.end && walk.taken == walk.stored)
                            plan_runs(search->runs, &search->exchange, &walk, grid, cluster, column,
                                      cell_starts, column_starts);
                        if (walk.run.next >= walk.run.end && walk.taken < walk.stored)
                            walk.run = search->runs[walk.taken++];
                        candidates = test_clusters(search, &walk.run, candidates, task % LIST_PARTS, box,
                                                   bounds, centre, reach);
                    }
                    candidate_atoms = candidates * CLUSTER_SIZE;
                    tested = 0;
                }
                SYNC_LANES();
                count = test_atoms(search, &tested, candidate_atoms, count, ownership, lookup, box, sorted,
                                   evaluator);
            }

            SYNC_LANES();
            if (LANE == 0)
                open_segment(search, task, is_first, count, pool_units, state, state + first_counter,
                             segments);
            SYNC_LANES();
            if (search->start != NO_ROOM) {
                GLOBAL uint *list = pool + (size_t)search->start * POOL_UNIT;
                store_entries(search, count, list);
                for (int k = LANE; k < search->bin_counts[BIN_MASKED]; k += LANES)
                    list[count + k] = exclusion_mask(search->entries[k], cluster, ownership, lookup);
            } else if (has_task) {
                real3 forces[CLUSTER_SIZE];
                UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
                    forces[i] = make_real3(0, 0, 0);
                }
                Tally tally = empty_tally();
                for (int k = LANE; k < count; k += LANES) {
                    const uint entry = search->entries[k];
                    const int slot = entry_slot(entry);
                    Neighbour other = {entry_position(box, entry, sorted[slot]), sorted[slot].w,
                                       payload_at(evaluator, slot), 0};
                    if (search->bins[k] == BIN_MASKED)
                        other.excluded = exclusion_mask(entry, cluster, ownership, lookup);
                    const real3 force =
                        compute_pairs(&search->cluster, other, evaluator, forces, &tally, ROUND_MASKED);
                    if (wants_forces)
                        add_force(sums, slot, force);
                }
                if (wants_forces)
                    add_cluster_forces(&search->exchange, sums, cluster, forces);
                if (wants_energy)
                    store_tally(energies, tally);
                store_derivatives(derivatives, tally);
            }
            SYNC_LANES();
        }
    }
}
