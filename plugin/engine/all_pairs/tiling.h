// How all pairs of a force are cut into tiles and dealt to the device. It knows no formula; see tile.cl.
#pragma once

#include "all_pairs/layout.h"
#include "kernel/owned.h"
#include "runtime/module.h"

typedef struct Geometry {
    double TILE_GEOMETRY;
} Geometry;

typedef struct Tiling {
    Runtime *runtime;
    KernelConfig config; // the runtime's, but periodic if the force is
    Owner owner;
    int atom_count, group_count, tile_count;
    int resident_warps;         // on a compute unit
    int whole_count, part_bits; // the tiles after the first so many have 2^part_bits parts each
    bool culls;                 // the tiles whose groups are further apart than the cutoff are passed over
    double cutoff;
    Box box;
    Geometry geometry; // in the kernels' reals

    // Each tile has a word for each lane, with a bit for each of its pairs that is excluded. The tiles
    // without any share the first words.
    DeviceBuffer mask_places, masks;
    DeviceBuffer bounds; // the centre and the half widths of each group
    DeviceBuffer marks, starts, counts, near_count, near_tiles; // see bounds.cl
    DeviceProgram *program;
    DeviceKernel *bound_groups, *mark_tiles, *list_tiles;
} Tiling;

typedef struct TilingSetup {
    double cutoff; // zero for none
    bool is_periodic, may_cull;
    int resident_warps; // which limits the kernels' registers
} TilingSetup;

// `tiling` starts zeroed, and its owner is released whether or not this succeeds.
Status tiling_initialize(Tiling *tiling, Runtime *runtime, const TilingSetup *setup);
// The lists are as a Model has them. Each atom is also excluded from itself.
Status tiling_exclude(Tiling *tiling, const int *exclusion_starts, const int *exclusions);

// In each evaluation that has the force. A new box takes new plans.
Status tiling_follow_box(Tiling *tiling);
// Before the kernels that walk the tiles.
Status tiling_add_culling(Tiling *tiling, Chain *chain);

// Starts the program of such a kernel.
Status tiling_start_program(const Tiling *tiling, ProgramText *text);
int tiling_block_size(const Tiling *tiling);
size_t tiling_blocks(const Tiling *tiling);
// Whether the device has room for more warps beside those of the tiles.
bool tiling_leaves_room(const Tiling *tiling);
DeviceArgument tiling_geometry(const Tiling *tiling);
