// What the host and the kernels both know about the sorted atoms. Compiled as C and as kernel source.
#pragma once

#include "kernel/layout.h"

// Atoms lie in columns along z. A column is cut into superclusters, and a supercluster is split into
// clusters.
#define CLUSTER_SIZE 8
#define SUPERCLUSTER_CLUSTERS 16
#define SUPERCLUSTER_SIZE (CLUSTER_SIZE * SUPERCLUSTER_CLUSTERS)

#define ATOM_BLOCK 128
#define SORT_RESIDENT 7 // blocks on a compute unit
#define DEVICE_BOX_WORDS 512
#define SCATTER_TABLES 4 // that one batch of rows can reach

// The words of the state buffer, through which the kernels decide what to do without the host. The modules'
// counters follow them, and each sort zeroes those.
enum {
    // Of one evaluation.
    STATE_REBUILD,    // not zero if the list is stale; see evaluation_end.cl
    STATE_NOT_FINITE, // not zero if a coordinate is NaN, infinite or beyond MAX_COORDINATE
    STATE_RANKS_TAKEN,
    STATE_MAX_DISPLACEMENT, // a float's bits: the largest that any import has found since the sort
    // Lasting.
    STATE_SUPERCLUSTERS,
    STATE_CLUSTERS,
    STATE_OVERFLOW, // a module had no room for what it builds after a sort, so the next evaluation sorts
                    // again
    STATE_BUILDS,
    STATE_OVERFLOWS,
    STATE_SORT_PROGRESS,
    STATE_WORDS = STATE_SORT_PROGRESS + PROGRESS_WORDS
};

// The bits of STATE_NOT_FINITE. The word stays set past the end of its evaluation, so that every thread of
// the last kernel and the host can read it. The next import takes the second bit away.
enum { FOUND_NOW = 1, FOUND_BEFORE = 2 };

// Cells in fractional coordinates (in nanometres without a box). Atoms beyond them count to the outer cells.
typedef struct Grid {
    int cells[3];
    float centre[3]; // atoms are wrapped to within half a box of it
    float low[3];
    float scale[3]; // cells per unit
} Grid;
