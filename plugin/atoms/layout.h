// What the host and the kernels both know about the sorted atoms. Compiled as C and as kernel source.
#ifndef ATOMS_LAYOUT_H
#define ATOMS_LAYOUT_H

// Atoms lie in columns along z. A column is cut into blocks, and a block is split into clusters.
#define CLUSTER_SIZE 8
#define BLOCK_CLUSTERS 16
#define BLOCK_SIZE (CLUSTER_SIZE * BLOCK_CLUSTERS)

#define ATOM_GROUP 128
#define FUSED_MAX_SIZE 128 // points along an axis of a mesh
#define FRAME_WORDS 512
#define PROGRESS_WORDS 3 // see phases.cl

// The words of the state buffer, through which the kernels decide what to do without the host.
enum {
    // Of one evaluation.
    STATE_REBUILD,
    STATE_NOT_FINITE,
    STATE_RANKS_TAKEN,
    STATE_MAX_DRIFT, // a float's bits
    // Lasting.
    STATE_BLOCKS,
    STATE_CLUSTERS,
    STATE_SEGMENTS,
    STATE_POOL_USED,
    STATE_OVERFLOW,
    STATE_BUILDS,
    STATE_OVERFLOWS,
    STATE_WAS_NOT_FINITE, // in the latest finished evaluation
    STATE_SORT_PROGRESS,
    STATE_WORDS = STATE_SORT_PROGRESS + PROGRESS_WORDS
};

// What rows can be written to without waiting; see patcher.h.
typedef enum PatchTable {
    PATCH_PARAMETERS,
    PATCH_EXCEPTIONS,
    PATCH_SITES,
    PATCH_PERTURBED,
    PATCH_HOST_CHARGES, // the row's first number goes to the fourth of a position
    PATCH_TABLES
} PatchTable;

// Cells in fractional coordinates (in nanometres without a box). Atoms beyond them count to the outer cells.
typedef struct Grid {
    int cells[3];
    float centre[3]; // atoms are wrapped to within half a box of it
    float low[3];
    float scale[3]; // cells per unit
} Grid;

#endif
