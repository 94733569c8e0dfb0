// How the pair kernel and the search lie on a device: their blocks, and the local memory that those take.
#pragma once

#include "kernel/program.h"

typedef struct KernelSize {
    int block_warps, resident_blocks;
    int warp_bytes; // at least the local memory of a warp; the kernel doesn't compile otherwise
} KernelSize;

typedef struct PairSizes {
    KernelSize pairs, search;
    int stage_capacity;   // entries that the pair kernel computes in one go
    int segment_clusters; // candidates that the search makes a segment of
    bool merges_search;   // the kernel for forces alone builds its own lists
} PairSizes;

typedef struct PairWork {
    double cutoff, list_radius;
    int list_parts;
    int atom_reals; // that the evaluators prepare for an atom
    bool is_generated, is_analysis;
} PairWork;

PairSizes pair_sizes_choose(const KernelConfig *config, PairWork work);
void pair_sizes_define(const PairSizes *sizes, ProgramText *text);
