// Spreads sources to the mesh and gathers forces from it. A block takes one supercluster, and a thread one of
// its atoms. The block keeps the mesh points under its atoms' stencils in a tile of local memory. An atom
// that doesn't fit in the tile uses the mesh itself.
#include "atoms/device_box.cl"
#include "kernel/sums.cl"
#include "nonbonded/mesh/arguments.h"
#include "nonbonded/mesh/layout.h"
#include "nonbonded/particles/particles.cl"

#if DOUBLE_PRECISION
typedef int64 TileSum;
#define ADD_TO_TILE ATOMIC_ADD_LOCAL_64
#define ROUND_TO_TILE(value) ((int64)rint(value))
#else
typedef int TileSum;
#define ADD_TO_TILE ATOMIC_ADD
#define ROUND_TO_TILE(value) ROUND_TO_INT(value)
#endif

typedef struct Stencil {
    real source;
    int first[3]; // the lowest point, not wrapped
    real offsets[3];
} Stencil;

FUNCTION Stencil stencil_at(real3 position, real source, MeshSize size,
                            GLOBAL const DeviceBox *RESTRICT box) {
    const real3 s = fractional(box, position);
    const real scaled[3] = {s.x * (real)size.x, s.y * (real)size.y, s.z * (real)size.z};
    Stencil stencil;
    stencil.source = source;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        stencil.first[axis] = (int)floor(scaled[axis]);
        stencil.offsets[axis] = scaled[axis] - floor(scaled[axis]);
    }
    return stencil;
}

FUNCTION Stencil stencil_of(int4 supercluster, MeshSize size, GLOBAL const DeviceBox *RESTRICT box,
                            GLOBAL const real4 *RESTRICT sorted, GLOBAL const real2 *RESTRICT lj) {
    const int slot = supercluster.z * CLUSTER_SIZE + min(LOCAL_ID, supercluster.y - 1);
    const real4 atom = sorted[slot];
    return stencil_at(xyz(atom),
                      LOCAL_ID >= supercluster.y ? 0
                      : DISPERSION               ? root_c6(lj[slot])
                                                 : atom.w,
                      size, box);
}

typedef struct Spline {
    real weights[ORDER], slopes[ORDER];
} Spline;

// WINDOW has the coefficients of window_polynomials in model/ewald/window.h.
FUNCTION Spline spline_at(real offset) {
    const real window[ORDER * ORDER] = {WINDOW}, t = offset - REAL(0.5);
    Spline spline;
    UNROLL for (int i = 0; i < ORDER; i++) {
        real weight = window[i * ORDER + ORDER - 1], slope = (ORDER - 1) * weight;
        UNROLL for (int power = ORDER - 2; power >= 0; power--) {
            weight = fma(weight, t, window[i * ORDER + power]);
            if (power > 0)
                slope = fma(slope, t, (real)power * window[i * ORDER + power]);
        }
        spline.weights[i] = weight;
        spline.slopes[i] = slope;
    }
    return spline;
}

// For an index from 0 to below twice the size.
FUNCTION int wrapped(int index, int size) {
    return (int)min((uint)index, (uint)(index - size));
}

FUNCTION int modulo(int index, int size) {
    return wrapped(index % size + size, size);
}

typedef struct Tile {
    int first[3], start[3], size[3], volume; // `start` is `first`, wrapped
    float per_row, per_plane;
} Tile;

// The lowest points of a supercluster's stencils: their least, minus their greatest, and that of the middle
// atom.
typedef struct Limits {
    int low[3], minus_high[3], middle[3];
} Limits;

// Around the block's stencils. If they don't all fit, then around those near the supercluster's middle atom,
// which is the median along the supercluster's longest axis, so that one distant molecule does not pull the
// tile away from the others.
FUNCTION Tile place_tile(LOCAL Limits *limits, MeshSize size, Stencil stencil, int atoms) {
    const int sizes[3] = {size.x, size.y, size.z};
    if (LOCAL_ID == atoms / 2) {
        UNROLL for (int axis = 0; axis < 3; axis++) {
            limits->low[axis] = limits->middle[axis] = stencil.first[axis];
            limits->minus_high[axis] = -stencil.first[axis];
        }
    }
    SYNC_BLOCK();
    UNROLL for (int axis = 0; axis < 3; axis++) {
        ATOMIC_MIN(&limits->low[axis], stencil.first[axis]);
        ATOMIC_MIN(&limits->minus_high[axis], -stencil.first[axis]);
    }
    SYNC_BLOCK();
    Tile tile;
    UNROLL for (int axis = 0; axis < 3; axis++) {
        tile.size[axis] = min(ORDER - limits->minus_high[axis] - limits->low[axis], min(sizes[axis] + 1, 64));
    }
    while (tile.size[0] * tile.size[1] * tile.size[2] > TILE_CAPACITY) {
        const int longest = max(tile.size[0], max(tile.size[1], tile.size[2]));
        UNROLL for (int axis = 0; axis < 3; axis++) {
            tile.size[axis] -= tile.size[axis] == longest;
        }
    }
    UNROLL for (int axis = 0; axis < 3; axis++) {
        const int slack = tile.size[axis] - ORDER, centred = limits->middle[axis] - (slack >> 1);
        tile.first[axis] = max(limits->low[axis], min(centred, -limits->minus_high[axis] - slack));
        tile.start[axis] = modulo(tile.first[axis], sizes[axis]);
    }
    tile.volume = tile.size[0] * tile.size[1] * tile.size[2];
    tile.per_row = 1.0f / (float)tile.size[2];
    tile.per_plane = 1.0f / (float)(tile.size[1] * tile.size[2]);
    return tile;
}

// The tile's index of the stencil's lowest point, or -1 if the stencil sticks out.
FUNCTION int corner_in_tile(Tile tile, Stencil stencil) {
    const int x = stencil.first[0] - tile.first[0], y = stencil.first[1] - tile.first[1];
    const int z = stencil.first[2] - tile.first[2];
    const bool fits = (x | y | z) >= 0 && x + ORDER <= tile.size[0] && y + ORDER <= tile.size[1] &&
                      z + ORDER <= tile.size[2];
    return fits ? (x * tile.size[1] + y) * tile.size[2] + z : -1;
}

FUNCTION int mesh_index_of_tile(MeshSize size, Tile tile, int index) {
    const int x = small_quotient(index, tile.per_plane), row = small_quotient(index, tile.per_row);
    const int y = row - x * tile.size[1], z = index - row * tile.size[2];
    return (wrapped(tile.start[0] + x, size.x) * size.y + wrapped(tile.start[1] + y, size.y)) * size.z +
           wrapped(tile.start[2] + z, size.z);
}

FUNCTION void spread_to_tile(LOCAL TileSum *corner, Tile tile, Stencil stencil, real source) {
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    UNROLL for (int i = 0; i < ORDER; i++) {
        UNROLL for (int j = 0; j < ORDER; j++) {
            const real weight = source * x.weights[i] * y.weights[j];
            LOCAL TileSum *row = corner + (i * tile.size[1] + j) * tile.size[2];
            UNROLL for (int k = 0; k < ORDER; k++) {
                ADD_TO_TILE(row + k, ROUND_TO_TILE(weight * z.weights[k]));
            }
        }
    }
}

// The gradient of the potential, in mesh coordinates.
FUNCTION real3 gather_from_tile(LOCAL const real *corner, Tile tile, Stencil stencil) {
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    real3 slope = make_real3(0, 0, 0);
    UNROLL for (int i = 0; i < ORDER; i++) {
        real3 plane = make_real3(0, 0, 0);
        UNROLL for (int j = 0; j < ORDER; j++) {
            LOCAL const real *row = corner + (i * tile.size[1] + j) * tile.size[2];
            real value = 0, z_slope = 0;
            UNROLL for (int k = 0; k < ORDER; k++) {
                value += row[k] * z.weights[k];
                z_slope += row[k] * z.slopes[k];
            }
            plane =
                plus(plane, make_real3(value * y.weights[j], value * y.slopes[j], z_slope * y.weights[j]));
        }
        slope =
            plus(slope, make_real3(plane.x * x.slopes[i], plane.y * x.weights[i], plane.z * x.weights[i]));
    }
    return slope;
}

// Stencils stick out of the tile where a supercluster spans a gap or holds a molecule of vapour. That is
// rare, but the whole launch waits for such a supercluster, so these loops have no divisions.
typedef struct Footprint {
    int x, y, z[ORDER];
} Footprint;

FUNCTION Footprint footprint_of(Stencil stencil, MeshSize size) {
    Footprint at;
    at.x = modulo(stencil.first[0], size.x);
    at.y = modulo(stencil.first[1], size.y);
    at.z[0] = modulo(stencil.first[2], size.z);
    UNROLL for (int k = 1; k < ORDER; k++) {
        at.z[k] = wrapped(at.z[k - 1] + 1, size.z);
    }
    return at;
}

FUNCTION void spread_to_mesh(GLOBAL int64 *sources, MeshSize size, Stencil stencil, real source) {
    const Spline x = spline_at(stencil.offsets[0]), y = spline_at(stencil.offsets[1]);
    const Spline z = spline_at(stencil.offsets[2]);
    const Footprint at = footprint_of(stencil, size);
    NO_UNROLL for (int i = 0, plane = at.x; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        NO_UNROLL for (int j = 0, line = at.y; j < ORDER; j++, line = wrapped(line + 1, size.y)) {
            const real weight = source * x.weights[i] * y.weights[j];
            GLOBAL int64 *row = sources + (plane * size.y + line) * size.z;
            UNROLL for (int k = 0; k < ORDER; k++) {
                ATOMIC_ADD_64(row + at.z[k], (int64)ROUND_TO_TILE(weight * z.weights[k]));
            }
        }
    }
}

FUNCTION real3 gather_from_mesh(GLOBAL const real *RESTRICT potential, MeshSize size, Stencil stencil) {
    // As three variables, they would make the kernel spill.
    const Spline splines[3] = {spline_at(stencil.offsets[0]), spline_at(stencil.offsets[1]),
                               spline_at(stencil.offsets[2])};
    const Footprint at = footprint_of(stencil, size);
    real3 slope = make_real3(0, 0, 0);
    NO_UNROLL for (int i = 0, plane = at.x; i < ORDER; i++, plane = wrapped(plane + 1, size.x)) {
        real3 sum = make_real3(0, 0, 0);
        NO_UNROLL for (int j = 0, line = at.y; j < ORDER; j++, line = wrapped(line + 1, size.y)) {
            GLOBAL const real *row = potential + (plane * size.y + line) * size.z;
            real value = 0, z_slope = 0;
            UNROLL for (int k = 0; k < ORDER; k++) {
                value += row[at.z[k]] * splines[2].weights[k];
                z_slope += row[at.z[k]] * splines[2].slopes[k];
            }
            const real weight = splines[1].weights[j];
            sum = plus(sum, make_real3(value * weight, value * splines[1].slopes[j], z_slope * weight));
        }
        const real weight = splines[0].weights[i];
        slope = plus(slope, make_real3(sum.x * splines[0].slopes[i], sum.y * weight, sum.z * weight));
    }
    return slope;
}

FUNCTION real3 force_of(Stencil stencil, real3 slope, MeshSize size, GLOBAL const DeviceBox *RESTRICT box) {
    real3 gradient = times(box->reciprocal[0], slope.x * (real)size.x);
    gradient = plus_times(gradient, box->reciprocal[1], slope.y * (real)size.y);
    gradient = plus_times(gradient, box->reciprocal[2], slope.z * (real)size.z);
    return times(gradient, -stencil.source);
}

#define STENCIL_RESIDENT (DOUBLE_PRECISION ? 3 : 8)

// Q(i, j, k) = the sum over atoms of source w_x(i) w_y(j) w_z(k), where w is the window.
// `scale` turns sources into integers, whose sums don't depend on their order.
SIZED_KERNEL(SUPERCLUSTER_SIZE, STENCIL_RESIDENT)
void spread(PARAMETERS(SPREAD_ARGUMENTS)) {
    SHARED TileSum sums[TILE_CAPACITY];
    SHARED Limits limits;
    const int4 supercluster = superclusters[BLOCK_ID];
    if (state[STATE_NOT_FINITE] || BLOCK_ID >= (int)state[STATE_SUPERCLUSTERS])
        return;
    const Stencil stencil = stencil_of(supercluster, size, box, sorted, lj);
    const Tile tile = place_tile(&limits, size, stencil, supercluster.y);
    for (int i = LOCAL_ID; i < tile.volume; i += SUPERCLUSTER_SIZE)
        sums[i] = 0;
    SYNC_BLOCK();
    const int corner = corner_in_tile(tile, stencil);
    if (stencil.source != 0 && corner >= 0)
        spread_to_tile(sums + corner, tile, stencil, stencil.source * scale);
    else if (stencil.source != 0)
        spread_to_mesh(sources, size, stencil, stencil.source * scale);
    SYNC_BLOCK();
    for (int i = LOCAL_ID; i < tile.volume; i += SUPERCLUSTER_SIZE)
        if (sums[i] != 0)
            ATOMIC_ADD_64(sources + mesh_index_of_tile(size, tile, i), (int64)sums[i]);
}

#define GATHER_BATCH 6 // loads in flight

// force = -source times the gradient of the sum over the stencil of potential(i, j, k) w_x(i) w_y(j) w_z(k)
SIZED_KERNEL(SUPERCLUSTER_SIZE, STENCIL_RESIDENT)
void gather(PARAMETERS(GATHER_ARGUMENTS)) {
    SHARED real values[TILE_CAPACITY];
    SHARED Limits limits;
    const int4 supercluster = superclusters[BLOCK_ID];
    if (state[STATE_NOT_FINITE] || BLOCK_ID >= (int)state[STATE_SUPERCLUSTERS])
        return;
    const Stencil stencil = stencil_of(supercluster, size, box, sorted, lj);
    const Tile tile = place_tile(&limits, size, stencil, supercluster.y);
    for (int base = LOCAL_ID; base < tile.volume; base += GATHER_BATCH * SUPERCLUSTER_SIZE) {
        real loaded[GATHER_BATCH];
        UNROLL for (int b = 0; b < GATHER_BATCH; b++) {
            loaded[b] =
                potential[mesh_index_of_tile(size, tile, min(base + b * SUPERCLUSTER_SIZE, tile.volume - 1))];
        }
        UNROLL for (int b = 0; b < GATHER_BATCH; b++) {
            if (base + b * SUPERCLUSTER_SIZE < tile.volume)
                values[base + b * SUPERCLUSTER_SIZE] = loaded[b];
        }
    }
    SYNC_BLOCK();
    if (stencil.source == 0)
        return;
    const int corner = corner_in_tile(tile, stencil);
    const real3 slope = corner >= 0 ? gather_from_tile(values + corner, tile, stencil)
                                    : gather_from_mesh(potential, size, stencil);
    add_force(sums, supercluster.z * CLUSTER_SIZE + LOCAL_ID, force_of(stencil, slope, size, box));
}
