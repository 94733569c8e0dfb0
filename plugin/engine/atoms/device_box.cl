// The box as the kernels see it. Without periodic boundaries it is the unit cube, and nothing is wrapped.
#include "atoms/layout.h"
#include "kernel/prelude.cl"

#define IMAGE_COUNT 27
#define HOME_IMAGE 13
#define FAR_AWAY REAL(1e15) // where padding atoms sit

typedef struct MixedBox {
    mixed vectors[3][3], reciprocal[3][3];
} MixedBox;

typedef struct DeviceBox {
    real4 images[IMAGE_COUNT];
    MixedBox exact;
    real3 reciprocal[3];
    real3 built_reciprocal[3]; // when the list was built
    real shrinkage;            // the box has since scaled no distance by less
    real margin;               // covers the rounding of positions
} DeviceBox;

typedef char DeviceBoxFits[sizeof(DeviceBox) <= 4 * DEVICE_BOX_WORDS ? 1 : -1];

FUNCTION int image_index(int x, int y, int z) {
    return HOME_IMAGE + 9 * x + 3 * y + z;
}

FUNCTION real3 box_vector(GLOBAL const DeviceBox *box, int axis) {
    return xyz(box->images[image_index(axis == 0, axis == 1, axis == 2)]);
}

FUNCTION real3 fractional(GLOBAL const DeviceBox *box, real3 position) {
    return make_real3(dot3(position, box->reciprocal[0]), dot3(position, box->reciprocal[1]),
                      dot3(position, box->reciprocal[2]));
}

// A position as OpenMM keeps it. Most cards are slow at doubles, so what can do without works on the parts.
typedef struct SplitPosition {
    real3 rough, correction;
} SplitPosition;

FUNCTION SplitPosition split_position(GLOBAL const real4 *RESTRICT positions,
                                      GLOBAL const float4 *RESTRICT corrections, int atom) {
    SplitPosition result = {xyz(positions[atom]), make_real3(0, 0, 0)};
#if MIXED_PRECISION
    result.correction = xyz(corrections[atom]);
#endif
    return result;
}

FUNCTION mixed3 joined(SplitPosition split) {
    mixed3 result = {split.rough.x, split.rough.y, split.rough.z};
#if MIXED_PRECISION
    result.x += split.correction.x;
    result.y += split.correction.y;
    result.z += split.correction.z;
#endif
    return result;
}

FUNCTION mixed3 openmm_position(GLOBAL const real4 *RESTRICT positions,
                                GLOBAL const float4 *RESTRICT corrections, int atom) {
    return joined(split_position(positions, corrections, atom));
}

FUNCTION real3 narrow(mixed3 a) {
    return make_real3((real)a.x, (real)a.y, (real)a.z);
}

// The periodic image whose fractional coordinates are nearest to `target`.
FUNCTION mixed3 image_near(GLOBAL const DeviceBox *box, mixed3 p, real3 target) {
#if PERIODIC
    GLOBAL const MixedBox *exact = &box->exact;
    const mixed a = rint(p.x * exact->reciprocal[0][0] + p.y * exact->reciprocal[0][1] +
                         p.z * exact->reciprocal[0][2] - target.x);
    const mixed b = rint(p.y * exact->reciprocal[1][1] + p.z * exact->reciprocal[1][2] - target.y);
    const mixed c = rint(p.z * exact->reciprocal[2][2] - target.z);
    p.x = fma(-a, exact->vectors[0][0], fma(-b, exact->vectors[1][0], fma(-c, exact->vectors[2][0], p.x)));
    p.y = fma(-b, exact->vectors[1][1], fma(-c, exact->vectors[2][1], p.y));
    p.z = fma(-c, exact->vectors[2][2], p.z);
#endif
    return p;
}

// Most atoms are that image already.
FUNCTION real3 narrow_image_near(GLOBAL const DeviceBox *box, SplitPosition p, real3 target) {
    const real3 own = plus(p.rough, p.correction), off = absolute(minus(fractional(box, own), target));
    if (!PERIODIC || fmax(off.x, fmax(off.y, off.z)) < REAL(0.25))
        return own;
    return narrow(image_near(box, joined(p), target));
}

FUNCTION int cell_along(real coordinate, float low, float scale, int cells) {
    return (int)clamped((coordinate - low) * scale, 0, (real)(cells - 1));
}

#define CELL_ALONG(grid, axis, coordinate)                                                                   \
    cell_along(coordinate, (grid).low[axis], (grid).scale[axis], (grid).cells[axis])

// A column's superclusters have this many clusters each, but for the last, which is then rarely a thin slice.
FUNCTION int clusters_per_supercluster(int column_clusters) {
    return divide_up(column_clusters, divide_up(column_clusters, SUPERCLUSTER_CLUSTERS));
}

FUNCTION bool is_rebuilding(GLOBAL const uint *state) {
    return state[STATE_REBUILD] && !state[STATE_NOT_FINITE];
}
