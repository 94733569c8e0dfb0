// Copies OpenMM's positions to their slots, and decides whether the list still holds every pair
// inside the cutoff.
#include "atoms/arguments.h"
#include "atoms/displacement.cl"
#include "atoms/payload.cl"
#include "kernel/sums.cl"

// What this and the sort's phases work on.
typedef struct Sort {
    MEMBERS(SORT_ARGUMENTS)
} Sort;

typedef struct Scratch {
    real4 placed[SUPERCLUSTER_SIZE];
    int4 values[SUPERCLUSTER_SIZE / 4], limits[SUPERCLUSTER_SIZE / 4]; // a word for each thread
    int first_rank, task;
    uint max_displacement;
} Scratch;

// Returns the atom's displacement.
FUNCTION float fill_slot(Sort sort, real3 position, real3 anchor, real4 row, int slot) {
    const float displacement = displacement_from(sort.box, position, anchor);
    sort.sorted[slot] = with_w(position, row.x);
    sort.carried[slot] = MAKE(real2, row.y, row.z);
    sort.displacements[slot] = displacement;
    return displacement;
}

// A block takes one of BLOCK_COUNT parts, and a thread an atom at a time.
FUNCTION void copy_atoms(Sort sort, LOCAL Scratch *scratch, int part) {
    if (LOCAL_ID == 0)
        scratch->max_displacement = 0;
    SYNC_BLOCK();
    NO_UNROLL for (int atom = part * SUPERCLUSTER_SIZE + LOCAL_ID; atom < sort.atom_count;
                   atom += GLOBAL_SIZE) {
        const SplitPosition position = split_position(sort.positions, sort.corrections, atom);
        const real3 anchor = xyz(sort.anchors[atom]);
        const int slot = sort.slots[atom];
        const float displacement = fill_slot(sort, narrow_image_near(sort.box, position, anchor), anchor,
                                             row_of(sort.rows, atom), slot);
        ATOMIC_MAX(&scratch->max_displacement, FLOAT_BITS(displacement));
        report_unless_finite(sort.state, position);
    }
    SYNC_BLOCK();
    if (LOCAL_ID == 0) {
        if (part == 0)
            forget_blow_up(sort.state);
        report_displacement(sort.state, sort.box, sort.cutoff, sort.list_radius, scratch->max_displacement);
    }
}
