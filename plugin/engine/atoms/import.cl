// Copies OpenMM's positions to their slots, and decides whether the list still holds every pair
// inside the cutoff.
#include "atoms/arguments.h"
#include "atoms/device_box.cl"
#include "atoms/payload.cl"
#include "kernel/sums.cl"

// What this and the sort's phases work on.
typedef struct Sort {
    MEMBERS(SORT_ARGUMENTS)
} Sort;

typedef struct Scratch {
    real4 placed[SUPERCLUSTER_SIZE];
    int values[SUPERCLUSTER_SIZE];
    int first_rank, task;
    uint max_displacement;
} Scratch;

// Returns the atom's displacement: how far it is from where the list's box would have carried it.
FUNCTION real fill_slot(Sort sort, real3 position, real3 anchor, real4 row, int slot) {
    real3 moved = plus_times(position, box_vector(sort.box, 0), -anchor.x);
    moved = plus_times(moved, box_vector(sort.box, 1), -anchor.y);
    moved = plus_times(moved, box_vector(sort.box, 2), -anchor.z);
    const real displacement = sqrt(dot3(moved, moved));
    sort.sorted[slot] = with_w(position, row.x);
    sort.carried[slot] = MAKE(real2, row.y, row.z);
    sort.displacements[slot] = (float)displacement;
    return displacement;
}

// A block takes one of BLOCK_COUNT parts, and a thread an atom at a time. The list holds every pair while
//     cutoff + 2 max(displacement) + margin < list radius * shrinkage
FUNCTION void copy_atoms(Sort sort, LOCAL Scratch *scratch, int part) {
    if (LOCAL_ID == 0)
        scratch->max_displacement = 0;
    SYNC_BLOCK();
    NO_UNROLL for (int atom = part * SUPERCLUSTER_SIZE + LOCAL_ID; atom < sort.atom_count;
                   atom += GLOBAL_SIZE) {
        const SplitPosition position = split_position(sort.positions, sort.corrections, atom);
        const real3 anchor = xyz(sort.anchors[atom]),
                    size = absolute(plus(position.rough, position.correction));
        const int slot = sort.slots[atom];
        const real displacement = fill_slot(sort, narrow_image_near(sort.box, position, anchor), anchor,
                                            row_of(sort.rows, atom), slot);
        ATOMIC_MAX(&scratch->max_displacement, FLOAT_BITS((float)displacement));
        if (!(size.x < MAX_COORDINATE && size.y < MAX_COORDINATE && size.z < MAX_COORDINATE))
            ATOMIC_OR(&sort.state[STATE_NOT_FINITE], (uint)FOUND_NOW);
    }
    SYNC_BLOCK();
    if (LOCAL_ID == 0) {
        if (part == 0 && (sort.state[STATE_NOT_FINITE] & FOUND_BEFORE))
            ATOMIC_ADD(&sort.state[STATE_NOT_FINITE], (uint)-FOUND_BEFORE);
        ATOMIC_MAX(&sort.state[STATE_MAX_DISPLACEMENT], scratch->max_displacement);
        const real reach = sort.cutoff + 2 * BITS_FLOAT(scratch->max_displacement) + sort.box->margin;
        if (!(reach < sort.list_radius * sort.box->shrinkage))
            ATOMIC_OR(&sort.state[STATE_REBUILD], 1u);
    }
}
