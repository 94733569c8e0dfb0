// Finds the atoms around one position without a list, by the cells of the sort's grid.
#include "pairs/cells.cl"
#include "pairs/layout.h"

typedef struct CellIndex {
    Grid grid;
    GLOBAL const DeviceBox *box;
    GLOBAL const int *cell_starts, *column_starts;
} CellIndex;

// Cells along one axis, each at most once. They may go on past the last to the first.
typedef struct CellRange {
    int first, count;
} CellRange;

FUNCTION CellRange cells_around(const CellIndex *index, real3 position, int axis) {
    GLOBAL const DeviceBox *box = index->box;
    // The cutoff, plus the largest displacement that an atom can have without a new sort.
    const real reach = (CUTOFF + LIST_RADIUS * box->shrinkage) / 2 + box->margin;
    const real3 across = box->reciprocal[axis];
    const real middle = dot3(position, across), width = reach * sqrt(dot3(across, across));
    const int cells = index->grid.cells[axis], low = UNWRAPPED_CELL(index->grid, axis, middle - width);
    const int count = min(UNWRAPPED_CELL(index->grid, axis, middle + width) - low + 1, cells);
    const CellRange range = {count == cells ? 0 : low - image_of(low, cells) * cells, count};
    return range;
}

// They span x.count * y.count columns.
typedef struct Surroundings {
    CellRange x, y, z;
} Surroundings;

FUNCTION Surroundings surroundings_of(const CellIndex *index, real3 position) {
    const Surroundings around = {cells_around(index, position, 0), cells_around(index, position, 1),
                                 cells_around(index, position, 2)};
    return around;
}

// Two runs of slots, as one.
typedef struct Slots {
    int lower_begin, lower_count, upper_begin, count;
} Slots;

FUNCTION Slots slots_in_column(const CellIndex *index, Surroundings around, int number) {
    const CellRange x = around.x, y = around.y, z = around.z;
    const int rows = index->grid.cells[1], height = index->grid.cells[2];
    const int column =
        (x.first + number / y.count) % index->grid.cells[0] * rows + (y.first + number % y.count) % rows;
    // The cells that wrap round come first in the column, and may share a supercluster with the others.
    const Clusters lower = clusters_of_cells(column, 0, max(z.first + z.count - height, 0), height,
                                             index->cell_starts, index->column_starts);
    const Clusters upper = clusters_of_cells(column, z.first, min(z.first + z.count, height), height,
                                             index->cell_starts, index->column_starts);
    const int upper_begin = max(upper.begin, lower.end);
    const int lower_count = CLUSTER_SIZE * max(lower.end - lower.begin, 0);
    const Slots slots = {CLUSTER_SIZE * lower.begin, lower_count, CLUSTER_SIZE * upper_begin,
                         lower_count + CLUSTER_SIZE * max(upper.end - upper_begin, 0)};
    return slots;
}

FUNCTION int slot_at(Slots slots, int place) {
    return place < slots.lower_count ? slots.lower_begin + place
                                     : slots.upper_begin + place - slots.lower_count;
}

// The image within half a box along z, y and x in turn. No other can be inside the cutoff.
FUNCTION real3 nearest_image(GLOBAL const DeviceBox *box, real3 apart) {
    UNROLL for (int axis = 2; axis >= 0 && PERIODIC; axis--) {
        const real boxes = rint(component(apart, axis) * component(box->reciprocal[axis], axis));
        apart = plus_times(apart, box_vector(box, axis), -boxes);
    }
    return apart;
}

FUNCTION bool are_excluded(GLOBAL const int *starts, GLOBAL const int *partners, int atom, int other) {
    int begin = starts[atom], end = starts[atom + 1];
    if (begin == end || other < partners[begin] || other > partners[end - 1])
        return false;
    while (end - begin > 1) {
        const int middle = (begin + end) / 2;
        if (partners[middle] > other)
            end = middle;
        else
            begin = middle;
    }
    return partners[begin] == other;
}

// The sum over a block of WALK_BLOCK threads, for its first thread alone.
FUNCTION mixed sum_over_block(LOCAL mixed *partial, mixed value) {
    partial[LOCAL_ID] = value;
    SYNC_BLOCK();
    for (int i = 1; LOCAL_ID == 0 && i < WALK_BLOCK; i++)
        value += partial[i];
    return value;
}
