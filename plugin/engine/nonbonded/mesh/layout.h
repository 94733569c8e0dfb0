// What the host and the kernels both know about a mesh. Compiled as C and as kernel source.
#pragma once

#define MESH_BLOCK 256

// Asks for the weights that sum to a component of the virial rather than to the energy.
typedef struct Strain {
    int is_set, row, column;
} Strain;

// A real mesh has z fastest.
typedef struct MeshSize {
    int x, y, z;
} MeshSize;

// An axis of `first` times `second` points is transformed in two passes, of those sizes. The first pass runs
// over a and the second over b, where (a, b) is the point a * second + b * step, wrapped.
//
// If the two have no common factor, the step is `first`, and the passes yield the frequency whose remainders
// by them are (a, b). Otherwise the step is 1, twiddles come between the passes, and the frequency is
// a + b * first.
typedef struct Axis {
    int first, second;
    int step, inverse_step; // their product is 1, modulo `second`
    int index;              // 0 for x
} Axis;

// How a mesh is transformed, and so where its modes lie. A library's order is that of one pass for each axis,
// with all lines in one group.
//
// The sources are real, so the first pass along z keeps only its frequencies up to z.first / 2. A `row` is
// those, with all b for each. A `line` is one place in a row for one a of y. Lines are taken in groups, and
// the influence function has the order [group][b of x][a of x][b of y][line in the group].
typedef struct TransformShape {
    Axis x, y, z;
    int row, groups, group_lines;
    int slabs; // that a block takes; see transform.cl
} TransformShape;

// The table of roots of unity has a circle for each pass of each axis, and then one for each whole axis.
#define PASS_ROOTS(axis, pass) ((2 * (axis) + (pass)) * LARGEST_PASS)
#define AXIS_ROOTS(axis) (PASS_ROOTS(3, 0) + (axis)*LARGEST_PASS * LARGEST_PASS)
