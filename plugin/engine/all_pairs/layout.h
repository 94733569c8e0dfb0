// What the host and the kernels for all pairs both know. Compiled as C and as kernel source.
#pragma once

// The atoms are cut into groups, in OpenMM's order. A tile pairs two groups, and a warp takes one part of a
// tile: all rows, which are the first group's atoms, and some of the columns.
#define TILE_SIZE 32
// In each turn, a warp meets so many columns, and each lane so many rows.
#define TURN_SIZE 4
#define TILE_TURNS (TILE_SIZE / TURN_SIZE)

#define ALL_PAIRS_MAX_ATOMS 200000
// Without a solvent, a list pays above this.
#define ALL_PAIRS_MAX_ATOMS_WITH_CUTOFF 3000

#define BOUNDS_BLOCK 64
#define CULL_BLOCK 128
#define MOST_CULL_BLOCKS 1024
#define TILES_IN_WORD 4
#define HAND_OVER_BLOCK 128

// Past this many of its radii, a sphere's integral comes from a series.
#define SERIES_RADII (1 / 0.3)

// Each is a double on the host, and a real in the kernels. The box has the vectors a, b and c.
#define TILE_GEOMETRY cutoff_squared, ax, bx, by, cx, cy, cz, inverse_ax, inverse_by, inverse_cz
#define ALL_PAIRS_CONSTANTS                                                                                  \
    field_slope, field_c,                       /* 2 k and c of the reaction field */                        \
        solute, solvent, kappa, shift, offset,  /* as in Solvent */                                          \
        neck_gap, series_squared, neck_squared, /* the distances where the series begins, and necks end */   \
        near_squared                            /* the larger of those two */
