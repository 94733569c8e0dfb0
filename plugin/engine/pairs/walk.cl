// Finds the clusters that may be near one cluster. Of two clusters in different slabs of columns, the one in
// the lower slab along x finds the other. Within a slab, the one whose centre has the lower x does. So each
// cluster finds those in a half space, and the lists are about equally long.
#include "pairs/cells.cl"
#include "pairs/lanes.cl"

// Consecutive clusters of one column, in one periodic image.
typedef struct Run {
    int next, end, image;
    int first_level; // the first that is found if its centre is level with the own; negative in a later slab
} Run;

// `ahead` is the x of the other's centre from the own, and must be the exact opposite for the other cluster.
FUNCTION bool is_found_here(const Run *run, int other, real ahead) {
    return (run->first_level < 0) | (ahead > 0) | ((ahead == 0) & (other >= run->first_level));
}

// A walk through the runs near one cluster: one for each column and image along z. They are planned LANES at
// a time, one by each lane.
typedef struct Walk {
    int low[3], high[3]; // unwrapped cells; along x from the cluster's own
    int planned, total;  // runs
    int taken, stored;   // of the latest plan
    Run run;
} Walk;

FUNCTION int z_images(const Walk *walk, Grid grid) {
    return image_of(walk->high[2], grid.cells[2]) - image_of(walk->low[2], grid.cells[2]) + 1;
}

FUNCTION Walk start_walk(Grid grid, GLOBAL const DeviceBox *box, int column, real3 centre, real3 reach) {
    Walk walk;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const real3 across = box->reciprocal[axis];
        const real middle = dot3(centre, across);
        const real width =
            dot3(reach, absolute(across)) + (LIST_RADIUS + box->margin) * sqrt(dot3(across, across));
        walk.low[axis] = UNWRAPPED_CELL(grid, axis, middle - width);
        walk.high[axis] = UNWRAPPED_CELL(grid, axis, middle + width);
    }
    walk.low[0] = column / grid.cells[1];
    walk.total = (walk.high[0] - walk.low[0] + 1) * (walk.high[1] - walk.low[1] + 1) * z_images(&walk, grid);
    walk.planned = walk.taken = walk.stored = walk.run.next = walk.run.end = walk.run.image = 0;
    walk.run.first_level = 0;
    return walk;
}

FUNCTION bool is_over(Walk walk) {
    return walk.run.next >= walk.run.end && walk.taken == walk.stored && walk.planned >= walk.total;
}

FUNCTION Run run_at(const Walk *walk, int index, Grid grid, int own_cluster,
                    GLOBAL const int *RESTRICT cell_starts, GLOBAL const int *RESTRICT column_starts) {
    const int height = grid.cells[2], images = z_images(walk, grid), rows = walk->high[1] - walk->low[1] + 1;
    const uint line = (uint)index / (uint)images, slab = line / (uint)rows;
    const int x = walk->low[0] + (int)slab, y = walk->low[1] + (int)(line - slab * (uint)rows);
    const int x_image = image_of(x, grid.cells[0]), y_image = image_of(y, grid.cells[1]);
    const int z_image = image_of(walk->low[2], height) + index - (int)line * images;
    const int column = (x - x_image * grid.cells[0]) * grid.cells[1] + y - y_image * grid.cells[1];
    const Clusters clusters = clusters_of_cells(column, max(walk->low[2] - z_image * height, 0),
                                                min(walk->high[2] + 1 - z_image * height, height), height,
                                                cell_starts, column_starts);
    // Of two that are level, the one that comes first by image and then by index finds the other.
    const int image = image_index(x_image, y_image, z_image);
    const int first_level = image == HOME_IMAGE ? own_cluster : image > HOME_IMAGE ? 0 : clusters.end;
    const Run run = {clusters.begin, clusters.end, image, slab > 0 ? -1 : first_level};
    return run;
}

FUNCTION void plan_runs(LOCAL Run *runs, LOCAL Votes *votes, Walk *walk, Grid grid, int own_cluster,
                        GLOBAL const int *RESTRICT cell_starts, GLOBAL const int *RESTRICT column_starts) {
    const int index = walk->planned + LANE;
    const Run run = run_at(walk, min(index, walk->total - 1), grid, own_cluster, cell_starts, column_starts);
    const bool counts = index < walk->total && run.next < run.end;
    SYNC_LANES();
    const LaneMask found = ballot(votes, counts);
    if (counts)
        runs[lanes_before(found)] = run;
    SYNC_LANES();
    walk->planned += LANES;
    walk->taken = 0;
    walk->stored = COUNT_BITS(found);
}
