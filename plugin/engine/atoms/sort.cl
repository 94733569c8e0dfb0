// The spatial sort, in four phases of BLOCK_COUNT parts each. The result depends on the positions alone, not
// on the order in which atomics land.
#include "atoms/import.cl"

// A thread wraps an atom, and links it into its cell.
FUNCTION void bin_atoms(Sort sort, LOCAL Scratch *scratch, int part) {
    const Grid grid = sort.grid;
    const real3 centre = make_real3(grid.centre[0], grid.centre[1], grid.centre[2]);
    NO_UNROLL for (int atom = part * SUPERCLUSTER_SIZE + LOCAL_ID; atom < sort.atom_count;
                   atom += GLOBAL_SIZE) {
        mixed3 near = image_near(sort.box, openmm_position(sort.positions, sort.corrections, atom), centre);
        if (sizeof(mixed) == sizeof(float)) // which may miss by a box for an atom far away
            near = image_near(sort.box, near, centre);
        const real3 anchor = fractional(sort.box, narrow(near));
        const int column = CELL_ALONG(grid, 0, anchor.x) * grid.cells[1] + CELL_ALONG(grid, 1, anchor.y);
        const int cell = column * (grid.cells[2] + 1) + CELL_ALONG(grid, 2, anchor.z);
        sort.anchors[atom] = with_w(anchor, 0);
        ATOMIC_ADD(&sort.cell_counts[cell], 1);
        const int next = ATOMIC_EXCHANGE(&sort.cell_heads[cell], atom + 1) - 1;
        sort.links[atom] = MAKE(int4, next, (int)FLOAT_BITS((float)anchor.z), cell, 0);
    }
}

FUNCTION LOCAL int *words(LOCAL int4 *fours) {
    return (LOCAL int *)fours;
}

FUNCTION int sum_of_first(LOCAL const int *values, int count, int most) {
    int sum = 0;
    UNROLL for (int i = 0; i < most; i++) {
        sum += i < count ? values[i] : 0;
    }
    return sum;
}

// The sum of `value` over the threads before this one, which is made in rows of eight.
FUNCTION int sum_before(LOCAL Scratch *scratch, int value) {
    const int row = LOCAL_ID / 8, own = LOCAL_ID % 8;
    words(scratch->values)[LOCAL_ID] = value;
    SYNC_BLOCK();
    const int in_row = sum_of_first(words(scratch->values) + 8 * row, own, 8);
    if (own == 7)
        words(scratch->limits)[row] = in_row + value;
    SYNC_BLOCK();
    return in_row + sum_of_first(words(scratch->limits), row, SUPERCLUSTER_SIZE / 8);
}

typedef struct Span {
    int begin, end;
} Span;

FUNCTION Span thread_share(int count) {
    const int share = divide_up(count, SUPERCLUSTER_SIZE);
    const Span span = {min(LOCAL_ID * share, count), min((LOCAL_ID + 1) * share, count)};
    return span;
}

// A thread sets a word of the new lists' state at a time.
FUNCTION void start_lists(Sort sort) {
    NO_UNROLL for (int word = STATE_WORDS + LOCAL_ID; word < sort.state_words; word += SUPERCLUSTER_SIZE)
        sort.state[word] = 0;
    if (LOCAL_ID < 3)
        sort.box->built_reciprocal[LOCAL_ID] = sort.box->reciprocal[LOCAL_ID];
    if (LOCAL_ID == 0) {
        sort.state[STATE_OVERFLOW] = sort.state[STATE_MAX_DISPLACEMENT] = 0;
        sort.box->shrinkage = 1;
        ATOMIC_ADD(&sort.state[STATE_BUILDS], 1u);
    }
}

// A block gives a column a stretch of ranks, wherever there is room, and its threads give each cell its
// first rank. A column ends in an empty cell.
FUNCTION void scan_cells(Sort sort, LOCAL Scratch *scratch, int part) {
    const int height = sort.grid.cells[2] + 1;
    if (part == BLOCK_COUNT - 1)
        start_lists(sort);
    for (int column = part; column < sort.grid.cells[0] * sort.grid.cells[1]; column += BLOCK_COUNT) {
        const Span span = thread_share(height);
        int count = 0;
        for (int cell = span.begin; cell < span.end; cell++)
            count += sort.cell_counts[column * height + cell];
        int rank = sum_before(scratch, count);
        if (LOCAL_ID == SUPERCLUSTER_SIZE - 1)
            scratch->first_rank = (int)ATOMIC_ADD(&sort.state[STATE_RANKS_TAKEN], (uint)(rank + count));
        SYNC_BLOCK();
        rank += scratch->first_rank;
        for (int cell = span.begin; cell < span.end; cell++) {
            sort.cell_starts[column * height + cell] = rank;
            rank += sort.cell_counts[column * height + cell];
        }
    }
}

FUNCTION Span column_ranks(Sort sort, int column) {
    GLOBAL const int *starts = sort.cell_starts + column * (sort.grid.cells[2] + 1);
    const Span span = {starts[0], starts[sort.grid.cells[2]]};
    return span;
}

// Gives each column its first cluster, and lists the superclusters as (first rank, atoms, first cluster,
// column).
FUNCTION void scan_columns(Sort sort, LOCAL Scratch *scratch) {
    const int columns = sort.grid.cells[0] * sort.grid.cells[1];
    const Span span = thread_share(columns);
    int cluster = 0, supercluster = 0;
    for (int column = span.begin; column < span.end; column++) {
        const Span ranks = column_ranks(sort, column);
        cluster += divide_up(ranks.end - ranks.begin, CLUSTER_SIZE);
        supercluster += divide_up(ranks.end - ranks.begin, SUPERCLUSTER_SIZE);
    }
    cluster = sum_before(scratch, cluster);
    supercluster = sum_before(scratch, supercluster);
    for (int column = span.begin; column < span.end; column++) {
        const Span ranks = column_ranks(sort, column);
        const int atoms = ranks.end - ranks.begin, clusters = divide_up(atoms, CLUSTER_SIZE);
        const int supercluster_atoms = CLUSTER_SIZE * clusters_per_supercluster(max(clusters, 1));
        sort.column_starts[column] = cluster;
        NO_UNROLL for (int done = 0; done < atoms; done += supercluster_atoms) {
            sort.superclusters[supercluster++] =
                MAKE(int4, ranks.begin + done, min(supercluster_atoms, atoms - done),
                     cluster + done / CLUSTER_SIZE, column);
        }
        cluster += clusters;
    }
    if (LOCAL_ID == SUPERCLUSTER_SIZE - 1) {
        sort.column_starts[columns] = cluster;
        sort.state[STATE_SUPERCLUSTERS] = supercluster;
        sort.state[STATE_CLUSTERS] = cluster;
    }
}

// A thread finds an atom's rank along z among those of its cell. The last part has the fewest atoms.
FUNCTION void rank_atoms(Sort sort, LOCAL Scratch *scratch, int part) {
    for (int atom = part * SUPERCLUSTER_SIZE + LOCAL_ID; atom < sort.atom_count; atom += GLOBAL_SIZE) {
        const int4 own = sort.links[atom];
        const float height = BITS_FLOAT(own.y);
        int rank = sort.cell_starts[own.z];
        for (int other = sort.cell_heads[own.z] - 1; other >= 0;) {
            const int4 link = sort.links[other];
            rank += BITS_FLOAT(link.y) < height || (BITS_FLOAT(link.y) == height && other < atom);
            other = link.x;
        }
        sort.ranked[rank] = atom;
    }
    if (part == BLOCK_COUNT - 1)
        scan_columns(sort, scratch);
}

typedef struct Range {
    real low, high;
} Range;

// Of one coordinate, over the atoms in this thread's cluster, which must have some.
FUNCTION Range cluster_range(LOCAL const real4 *placed, int atoms, int axis) {
    const int cluster = LOCAL_ID / CLUSTER_SIZE;
    Range range = {FAR_AWAY, -FAR_AWAY};
    UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
        // Each cluster starts at another atom, and so in another bank.
        const int place = min(cluster * CLUSTER_SIZE + (cluster + i) % CLUSTER_SIZE, atoms - 1);
        const real coordinate = ((LOCAL const real *)(placed + place))[axis];
        range.low = fmin(range.low, coordinate);
        range.high = fmax(range.high, coordinate);
    }
    return range;
}

// Turns a float's bits into an integer of the same order, and back.
FUNCTION int in_order(int bits) {
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

#define NO_LIMIT 0x7fffffff

FUNCTION void lower_limit(LOCAL int *limit, real value) {
    ATOMIC_MIN(limit, in_order((int)FLOAT_BITS((float)value)));
}

FUNCTION real3 read_limits(int4 limits) {
    return make_real3(BITS_FLOAT(in_order(limits.x)), BITS_FLOAT(in_order(limits.y)),
                      BITS_FLOAT(in_order(limits.z)));
}

#define KEY_STEPS 4194304

// From 0 to KEY_STEPS, along the longest axis of the box that has its least corner and minus its greatest in
// `limits`.
FUNCTION int place_along(LOCAL const int4 *limits, real3 position) {
    const real3 low = read_limits(limits[0]), offset = minus(position, low);
    const real3 size = minus(times(read_limits(limits[1]), -1), low);
    const real longest = fmax(size.x, fmax(size.y, size.z));
    const real along = size.x == longest ? offset.x : size.y == longest ? offset.y : offset.z;
    return (int)(clamped(along / longest, 0, 1) * KEY_STEPS);
}

FUNCTION int count_below(int4 keys, int key) {
    return (int)(((uint)(keys.x - key) >> 31) + ((uint)(keys.y - key) >> 31) + ((uint)(keys.z - key) >> 31) +
                 ((uint)(keys.w - key) >> 31));
}

// Where this thread's key goes when the span is sorted. Ties keep their order, and the places past the atoms
// stay as they are.
FUNCTION int sorted_place(LOCAL Scratch *scratch, Span span, bool is_atom, int key) {
    key = (is_atom ? key : 2 * KEY_STEPS) * SUPERCLUSTER_SIZE + LOCAL_ID;
    words(scratch->values)[LOCAL_ID] = key;
    SYNC_BLOCK();
    if (!is_atom)
        return LOCAL_ID;
    int place = span.begin;
    LOCAL const int4 *keys = scratch->values + span.begin / 4;
    _Pragma("unroll 2") for (int left = span.end - span.begin; left > 0; left -= CLUSTER_SIZE, keys += 2) {
        place += count_below(keys[0], key) + count_below(keys[1], key);
    }
    return place;
}

// Halves the placed atoms along their longest axis until clusters are left. A thread has one place, and in
// each round sends the atom there to another. `span` is the part that it is in.
FUNCTION void halve_to_clusters(LOCAL Scratch *scratch, int atoms) {
    const int axis = LOCAL_ID % CLUSTER_SIZE;
    const bool is_atom = LOCAL_ID < atoms, measures = axis < 3 && LOCAL_ID - axis < atoms;
    Span span = {0, atoms};
    NO_UNROLL for (int clusters = SUPERCLUSTER_CLUSTERS; clusters > 1; clusters /= 2) {
        LOCAL int4 *limits = scratch->limits + 2 * (span.begin / CLUSTER_SIZE);
        words(scratch->limits)[LOCAL_ID] = NO_LIMIT;
        SYNC_BLOCK();
        const real4 own = scratch->placed[LOCAL_ID];
        if (measures) {
            const Range range = cluster_range(scratch->placed, atoms, axis);
            lower_limit(words(limits) + axis, range.low);
            lower_limit(words(limits + 1) + axis, -range.high);
        }
        SYNC_BLOCK();
        scratch->placed[sorted_place(scratch, span, is_atom, place_along(limits, xyz(own)))] = own;
        const int middle = span.begin + CLUSTER_SIZE * divide_up(span.end - span.begin, 2 * CLUSTER_SIZE);
        if (middle < span.end && LOCAL_ID >= middle)
            span.begin = middle;
        else
            span.end = min(middle, span.end);
    }
    SYNC_BLOCK();
}

// Four threads of each cluster store its centre and its reach, a word each.
FUNCTION void store_bounds(Sort sort, LOCAL const Scratch *scratch, int4 supercluster) {
    const int axis = LOCAL_ID % CLUSTER_SIZE, cluster = supercluster.z + LOCAL_ID / CLUSTER_SIZE;
    if (axis > 3 || LOCAL_ID - axis >= supercluster.y)
        return;
    const Range range = cluster_range(scratch->placed, supercluster.y, axis);
    const real centre = (range.low + range.high) * REAL(0.5);
    const real reach = (range.high - range.low) * REAL(0.500001) + fabs(centre) * REAL(1e-6);
    GLOBAL real *bounds = (GLOBAL real *)(sort.bounds + 2 * cluster);
    bounds[axis] = axis < 3 ? centre : 0;
    bounds[4 + axis] = axis < 3 ? reach : 0;
    if (axis == 0)
        sort.cluster_columns[cluster] = supercluster.w;
}

// A block takes a supercluster. A thread brings one atom, learns where it has gone, and fills its slot.
FUNCTION void form_clusters(Sort sort, LOCAL Scratch *scratch, int part) {
    for (int index = part; index < (int)sort.state[STATE_SUPERCLUSTERS]; index += BLOCK_COUNT) {
        const int4 supercluster = sort.superclusters[index];
        const bool is_atom = LOCAL_ID < supercluster.y;
        const int atom = sort.ranked[supercluster.x + (is_atom ? LOCAL_ID : 0)];
        const real3 anchor = xyz(sort.anchors[atom]);
        const real3 position =
            narrow(image_near(sort.box, openmm_position(sort.positions, sort.corrections, atom), anchor));
        const real4 own = row_of(sort.rows, atom);
        scratch->placed[LOCAL_ID] = with_w(position, (real)(2 * LOCAL_ID + !is_marked(own.z)));
        halve_to_clusters(scratch, supercluster.y);
        store_bounds(sort, scratch, supercluster);

        // In a cluster, marked atoms come first.
        const int tag = (int)scratch->placed[LOCAL_ID].w, first = LOCAL_ID / CLUSTER_SIZE * CLUSTER_SIZE;
        const Span cluster = {first, first + CLUSTER_SIZE};
        const int place = sorted_place(scratch, cluster, is_atom, tag % 2);
        words(scratch->limits)[tag / 2] = place;
        SYNC_BLOCK();

        const int slot = supercluster.z * CLUSTER_SIZE + words(scratch->limits)[LOCAL_ID];
        if (is_atom) {
            sort.slots[atom] = slot;
            sort.slot_atoms[slot] = atom;
            fill_slot(sort, position, anchor, own, slot);
        } else if (first < supercluster.y) {
            sort.slot_atoms[slot] = -1;
            sort.sorted[slot] = MAKE(real4, FAR_AWAY, FAR_AWAY, FAR_AWAY, (real)0);
            sort.carried[slot] = MAKE(real2, (real)0, (real)0);
            sort.displacements[slot] = 0;
        }
    }

    const int cells = sort.grid.cells[0] * sort.grid.cells[1] * (sort.grid.cells[2] + 1);
    for (int cell = part * SUPERCLUSTER_SIZE + LOCAL_ID; cell < cells; cell += GLOBAL_SIZE)
        sort.cell_counts[cell] = sort.cell_heads[cell] = 0;
}
