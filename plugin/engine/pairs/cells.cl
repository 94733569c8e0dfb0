// From cells of the sort's grid to the clusters that hold their atoms.
#include "atoms/device_box.cl"

// Cells are numbered on through the periodic images: from -cells to 2 * cells - 1.
FUNCTION int unwrapped_cell(real coordinate, float centre, float low, float scale, int cells) {
    const real image = PERIODIC ? clamped(rint(coordinate - centre), -1, 1) : 0;
    return (int)image * cells + cell_along(coordinate - image, low, scale, cells);
}

#define UNWRAPPED_CELL(grid, axis, coordinate)                                                               \
    unwrapped_cell(coordinate, (grid).centre[axis], (grid).low[axis], (grid).scale[axis], (grid).cells[axis])

FUNCTION int image_of(int unwrapped, int cells) {
    return unwrapped < 0 ? -1 : unwrapped >= cells;
}

typedef struct Clusters {
    int begin, end;
} Clusters;

// For a column's cells from `low` to before `high`. Only whole superclusters are ordered along z. The end is
// zero if the cells are empty.
FUNCTION Clusters clusters_of_cells(int column, int low, int high, int height,
                                    GLOBAL const int *RESTRICT cell_starts,
                                    GLOBAL const int *RESTRICT column_starts) {
    GLOBAL const int *starts = cell_starts + column * (height + 1);
    const int begin = starts[low] - starts[0], end = starts[high] - starts[0];
    const int first = column_starts[column], count = column_starts[column + 1] - first;
    const int step = clusters_per_supercluster(max(count, 1));
    const Clusters clusters = {first + begin / (step * CLUSTER_SIZE) * step,
                               begin == end ? 0
                                            : first + min(divide_up(end, step * CLUSTER_SIZE) * step, count)};
    return clusters;
}
