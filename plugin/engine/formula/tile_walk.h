// The module that runs a formula over all pairs, without a list.
#pragma once

#include "all_pairs/tiling.h"
#include "formula/formula.h"

typedef struct TileWalk {
    Module module;
    Formula *formula;
    Tiling tiling;
    DeviceBuffer energies, derivatives; // a row for each block
    DeviceProgram *program;
    DeviceKernel *kernel;
} TileWalk;

// Whether that is faster than a list of the formula's own.
bool tile_walk_suits(const Formula *formula);

// `walk` starts zeroed, and is released whether or not this succeeds.
Status tile_walk_initialize(TileWalk *walk, Formula *formula, const int *exclusion_starts,
                            const int *exclusions);
// Leaves it zeroed.
void tile_walk_release(TileWalk *walk);

void tile_walk_select(TileWalk *walk);
