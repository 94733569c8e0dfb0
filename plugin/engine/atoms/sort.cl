// The spatial sort, in four phases of BLOCK_COUNT parts each. The result depends on the positions alone, not
// on the order in which atomics land.
#include "atoms/import.cl"

// A thread wraps an atom, and links it into its cell.
FUNCTION void bin_atoms(Sort sort, LOCAL Scratch *scratch, int part) {
    const Grid grid = sort.grid;
    const real3 centre = make_real3(grid.centre[0], grid.centre[1], grid.centre[2]);
    NO_UNROLL for (int atom = part * SUPERCLUSTER_SIZE + LOCAL_ID; atom < sort.atom_count;
                   atom += GLOBAL_SIZE) {
        // Twice, because in single precision the first may miss by a box for an atom far away.
        const mixed3 near =
            image_near(sort.box, openmm_position(sort.positions, sort.corrections, atom), centre);
        const real3 anchor = fractional(sort.box, narrow(image_near(sort.box, near, centre)));
        const int column = CELL_ALONG(grid, 0, anchor.x) * grid.cells[1] + CELL_ALONG(grid, 1, anchor.y);
        const int cell = column * (grid.cells[2] + 1) + CELL_ALONG(grid, 2, anchor.z);
        sort.anchors[atom] = with_w(anchor, 0);
        ATOMIC_ADD(&sort.cell_counts[cell], 1);
        const int next = ATOMIC_EXCHANGE(&sort.cell_heads[cell], atom + 1) - 1;
        sort.links[atom] = MAKE(int4, next, (int)FLOAT_BITS((float)anchor.z), cell, 0);
    }
}

// The sum of `value` over the threads before this one.
FUNCTION int sum_before(LOCAL Scratch *scratch, int value) {
    SYNC_BLOCK();
    scratch->values[LOCAL_ID] = value;
    SYNC_BLOCK();
    int sum = 0;
    _Pragma("unroll 16") for (int i = 0; i < SUPERCLUSTER_SIZE; i++) {
        sum += i < LOCAL_ID ? scratch->values[i] : 0;
    }
    return sum;
}

typedef struct Span {
    int begin, end;
} Span;

FUNCTION Span thread_share(int count) {
    const int share = divide_up(count, SUPERCLUSTER_SIZE);
    const Span span = {min(LOCAL_ID * share, count), min((LOCAL_ID + 1) * share, count)};
    return span;
}

// A block gives a column a stretch of ranks, wherever there is room, and its threads give each cell its
// first rank. A column ends in an empty cell.
FUNCTION void scan_cells(Sort sort, LOCAL Scratch *scratch, int part) {
    const int height = sort.grid.cells[2] + 1;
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

// Gives each column its first cluster, lists the superclusters as (first rank, atoms, first cluster, column),
// and starts the state of the new lists.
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
        GLOBAL uint *state = sort.state;
        sort.column_starts[columns] = cluster;
        state[STATE_SUPERCLUSTERS] = supercluster;
        state[STATE_CLUSTERS] = cluster;
        state[STATE_OVERFLOW] = state[STATE_MAX_DISPLACEMENT] = 0;
        NO_UNROLL for (int counter = STATE_WORDS; counter < sort.state_words; counter++) state[counter] = 0;
        state[STATE_BUILDS]++;
        sort.box->shrinkage = 1;
        for (int axis = 0; axis < 3; axis++)
            sort.box->built_reciprocal[axis] = sort.box->reciprocal[axis];
    }
}

// A thread finds an atom's rank along z among those of its cell.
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

typedef struct Extent {
    real3 low, high;
} Extent;

// Exact for a cluster, and from a sample of 16 atoms for more.
FUNCTION Extent extent_of(LOCAL const real4 *positions, Span span) {
    Extent extent = {xyz(positions[span.begin]), xyz(positions[span.begin])};
    _Pragma("unroll 5") for (int i = 1; i < 16; i++) {
        const real3 position = xyz(positions[span.begin + i * (span.end - span.begin) / 16]);
        extent.low = least(extent.low, position);
        extent.high = most(extent.high, position);
    }
    return extent;
}

#define KEY_STEPS 4194304

// Along the extent's longest axis, from 0 to KEY_STEPS.
FUNCTION int place_along(Extent extent, real3 position) {
    const real3 size = minus(extent.high, extent.low), offset = minus(position, extent.low);
    const real longest = fmax(size.x, fmax(size.y, size.z));
    const real along = size.x == longest ? offset.x : size.y == longest ? offset.y : offset.z;
    return (int)(clamped(along / longest, 0, 1) * KEY_STEPS);
}

// Where a key goes when the span is sorted. No two keys are equal, and those past the atoms are the largest.
FUNCTION int sorted_place(LOCAL const int *keys, Span span, int key) {
    int place = span.begin;
    for (int first = span.begin / CLUSTER_SIZE; first * CLUSTER_SIZE < span.end; first++) {
        UNROLL for (int i = 0; i < CLUSTER_SIZE; i++) {
            place += keys[first * CLUSTER_SIZE + i] < key;
        }
    }
    return place;
}

// A block halves a supercluster along its longest axis until clusters are left. A thread follows one atom,
// and fills its slot.
FUNCTION void form_clusters(Sort sort, LOCAL Scratch *scratch, int part) {
    const int cells = sort.grid.cells[0] * sort.grid.cells[1] * (sort.grid.cells[2] + 1);
    for (int cell = part * SUPERCLUSTER_SIZE + LOCAL_ID; cell < cells; cell += GLOBAL_SIZE)
        sort.cell_counts[cell] = sort.cell_heads[cell] = 0;

    for (int index = part; index < (int)sort.state[STATE_SUPERCLUSTERS]; index += BLOCK_COUNT) {
        const int4 supercluster = sort.superclusters[index];
        const bool is_atom = LOCAL_ID < supercluster.y;
        const int atom = sort.ranked[supercluster.x + (is_atom ? LOCAL_ID : 0)];
        const real3 anchor = xyz(sort.anchors[atom]);
        const real3 position =
            narrow(image_near(sort.box, openmm_position(sort.positions, sort.corrections, atom), anchor));
        const real4 own = row_of(sort.rows, atom);
        Span span = {0, supercluster.y};
        Extent extent;
        int place = LOCAL_ID;
        // The last round orders a cluster instead: marked atoms come first.
        NO_UNROLL for (int clusters = SUPERCLUSTER_CLUSTERS; clusters > 0; clusters /= 2) {
            scratch->placed[place] = with_w(position, 0);
            SYNC_BLOCK();
            extent = extent_of(scratch->placed, span);
            const int key =
                (clusters > 1 ? place_along(extent, position) : !is_marked(own.z)) * SUPERCLUSTER_SIZE +
                place;
            scratch->values[place] = is_atom ? key : 2 * KEY_STEPS * SUPERCLUSTER_SIZE;
            SYNC_BLOCK();
            if (is_atom)
                place = sorted_place(scratch->values, span, key);
            const int middle = span.begin + CLUSTER_SIZE * divide_up(span.end - span.begin, 2 * CLUSTER_SIZE);
            if (middle < span.end && place >= middle)
                span.begin = middle;
            else
                span.end = min(middle, span.end);
        }

        const int slot = supercluster.z * CLUSTER_SIZE + place;
        if (is_atom) {
            sort.slots[atom] = slot;
            sort.slot_atoms[slot] = atom;
            fill_slot(sort, position, anchor, own, slot);
        } else if (place < CLUSTER_SIZE * divide_up(supercluster.y, CLUSTER_SIZE)) {
            sort.slot_atoms[slot] = -1;
            sort.sorted[slot] = MAKE(real4, FAR_AWAY, FAR_AWAY, FAR_AWAY, (real)0);
            sort.carried[slot] = MAKE(real2, (real)0, (real)0);
            sort.displacements[slot] = 0;
        }
        if (is_atom && place % CLUSTER_SIZE == 0) {
            const int cluster = slot / CLUSTER_SIZE;
            const real3 centre = times(plus(extent.low, extent.high), REAL(0.5));
            const real3 reach = times(minus(extent.high, extent.low), REAL(0.500001));
            sort.bounds[2 * cluster] = with_w(centre, 0);
            sort.bounds[2 * cluster + 1] = with_w(plus_times(reach, absolute(centre), REAL(1e-6)), 0);
            sort.cluster_columns[cluster] = supercluster.w;
        }
    }
}
