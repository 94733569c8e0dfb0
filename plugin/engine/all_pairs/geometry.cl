// Distances between atoms, and between the boxes around groups of them.
#include "all_pairs/arguments.h"
#include "kernel/prelude.cl"

typedef struct Geometry {
    real TILE_GEOMETRY;
} Geometry;

enum { ROWS, COLUMNS };

// The tiles are numbered by their distance from the diagonal, which wraps around. Those near it have the
// close pairs, which take longest, so they start first.
FUNCTION int group_of(int group_count, int tile, int side) {
    const int distance = (int)((uint)tile / (uint)group_count);
    const int group = tile - distance * group_count + (side == COLUMNS ? distance : 0);
    return group < group_count ? group : group - group_count;
}

// The atoms that fill up the last group are further than this from all others along z, box or no box.
#define FILLER_DISTANCE REAL(1e9)

// To the nearest image, wherever that is within the cutoff.
FUNCTION real3 separation(Geometry box, real3 from, real3 to) {
    real3 apart = minus(to, from);
#if PERIODIC
    const real layers = fabs(apart.z) < FILLER_DISTANCE ? rint(apart.z * box.inverse_cz) : 0;
    apart = plus_times(apart, make_real3(box.cx, box.cy, box.cz), -layers);
    const real rows = rint(apart.y * box.inverse_by);
    apart.y -= rows * box.by;
    apart.x -= rows * box.bx;
    apart.x -= rint(apart.x * box.inverse_ax) * box.ax;
#endif
    return apart;
}

// Each has a centre and half widths. An axis along which the images are skewed tells nothing. NaN is near.
FUNCTION bool are_near(Geometry box, GLOBAL const real4 *first, GLOBAL const real4 *second) {
    const real3 between = absolute(separation(box, xyz(first[0]), xyz(second[0])));
    real3 gap = most(minus(between, plus(xyz(first[1]), xyz(second[1]))), make_real3(0, 0, 0));
    if (PERIODIC && (box.bx != 0 || box.cx != 0))
        gap.x = 0;
    if (PERIODIC && box.cy != 0)
        gap.y = 0;
    return dot3(gap, gap) < REAL(1.001) * box.cutoff_squared; // with room for rounding
}
