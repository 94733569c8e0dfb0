#include "all_pairs/tiling.h"

#include "all_pairs/arguments.h"
#include "base/memory.h"

#include <stdlib.h>

extern const KernelFile all_pairs_bounds_cl;

enum { RESIDENT_WARPS_IN_DOUBLE = 8 };
enum { CULLED_WAVES = 6, LEAST_BLOCKS = 8 };

static bool is_double(const Tiling *tiling) {
    return tiling->config.precision == PRECISION_DOUBLE;
}

// A block keeps within the 32 KB of local memory that every device has.
static int warps_in_block(const Tiling *tiling) {
    return is_double(tiling) ? 2 : 4;
}

// About as many warps as the device runs at once.
static int device_warps(const Tiling *tiling) {
    return tiling->config.tuning.small_atoms * 3 / 4;
}

// Each part stages its atoms anew, so the tiles that fill whole waves of warps stay whole. Halves shorten the
// last wave, and smaller parts pay until the device is half full.
static void divide_tiles(Tiling *tiling) {
    const int wave = tiling->config.tuning.small_atoms / TILE_SIZE * tiling->resident_warps;
    tiling->whole_count = wave == 0 || tiling->culls ? tiling->tile_count : tiling->tile_count / wave * wave;
    tiling->part_bits = 1;
    while (TILE_TURNS >> tiling->part_bits > 1 &&
           tiling->tile_count < device_warps(tiling) / 2 >> tiling->part_bits)
        tiling->part_bits++;
}

static size_t part_count(const Tiling *tiling) {
    return (size_t)tiling->whole_count +
           ((size_t)(tiling->tile_count - tiling->whole_count) << tiling->part_bits);
}

static void set_box(Tiling *tiling, const Box *box) {
    const double *a = box->vectors[0], *b = box->vectors[1], *c = box->vectors[2];
    tiling->box = *box;
    tiling->geometry = (Geometry){
        tiling->cutoff * tiling->cutoff, a[0], b[0], b[1], c[0], c[1], c[2], 1 / a[0], 1 / b[1], 1 / c[2]};
    if (!is_double(tiling))
        narrow_in_place(&tiling->geometry, sizeof(Geometry) / sizeof(double));
}

static Status initialize_culling(Tiling *tiling) {
    const KernelConfig *config = &tiling->config;
    const DeviceType integer = {DEVICE_INT32, 1};
    Owner *owner = &tiling->owner;
    const size_t tiles = (size_t)tiling->tile_count, turns = blocks_for(tiles, CULL_BLOCK * TILES_IN_WORD);
    const size_t words_each = blocks_for(turns, MOST_CULL_BLOCKS);
    const size_t blocks = blocks_for(turns, (int)words_each);
    TRY(own_buffer(owner, config, config_real(config, 4), 2 * (size_t)tiling->group_count, &tiling->bounds));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_UINT32, 1}, blocks * words_each * CULL_BLOCK,
                   &tiling->marks));
    TRY(own_buffer(owner, config, integer, blocks * CULL_BLOCK, &tiling->starts));
    TRY(own_buffer(owner, config, integer, blocks, &tiling->counts));
    TRY(own_buffer(owner, config, integer, 1, &tiling->near_count));
    TRY(own_buffer(owner, config, integer, tiles, &tiling->near_tiles));
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"bound_groups", &tiling->bound_groups},
                                  {"mark_tiles", &tiling->mark_tiles},
                                  {"list_tiles", &tiling->list_tiles},
                                  {0}};
    return own_program(owner, &text, &all_pairs_bounds_cl, kernels, &tiling->program);
}

Status tiling_initialize(Tiling *tiling, Runtime *runtime, const TilingSetup *setup) {
    const int count = runtime->setup.atom_count, groups = (int)blocks_for((size_t)count, TILE_SIZE);
    if (count > ALL_PAIRS_MAX_ATOMS)
        return status_fail(STATUS_LIMIT, "all pairs of more than %d atoms are too many", ALL_PAIRS_MAX_ATOMS);
    *tiling = (Tiling){.runtime = runtime,
                       .config = runtime->config,
                       .atom_count = count,
                       .group_count = groups,
                       .tile_count = groups * (groups + 1) / 2,
                       .cutoff = setup->cutoff};
    tiling->config.is_periodic = setup->is_periodic;
    tiling->culls = setup->may_cull && setup->cutoff > 0 && tiling->tile_count > 2 * device_warps(tiling);
    tiling->resident_warps = is_double(tiling) ? RESIDENT_WARPS_IN_DOUBLE : setup->resident_warps;
    divide_tiles(tiling);
    set_box(tiling, &UNIT_BOX);
    return tiling->culls ? initialize_culling(tiling) : STATUS_OK;
}

// Of the pairs of these groups' atoms, in this order; negative if the tile has them the other way round.
static int tile_of(const Tiling *tiling, int rows, int columns) {
    const int groups = tiling->group_count, distance = (columns - rows + groups) % groups;
    const long long tile = (long long)distance * groups + rows;
    return tile < tiling->tile_count ? (int)tile : -1;
}

typedef struct Masking {
    const Tiling *tiling;
    const int *starts, *exclusions;
    int *places, words;
    uint32_t *masks; // NULL while the words are counted
} Masking;

// Gives the pair's tile a place if it has none, and sets the pair's bit.
static void exclude(Masking *masking, int row, int column) {
    const int tile = tile_of(masking->tiling, row / TILE_SIZE, column / TILE_SIZE);
    if (tile < 0)
        return;
    if (masking->places[tile] == 0) {
        masking->places[tile] = masking->words;
        masking->words += TILE_SIZE;
    }
    const int row_lanes = TILE_SIZE / TURN_SIZE, lane = row % row_lanes + column % TURN_SIZE * row_lanes;
    const int bit = row % TILE_SIZE / row_lanes + column % TILE_SIZE / TURN_SIZE * TURN_SIZE;
    if (masking->masks)
        masking->masks[masking->places[tile] + lane] |= 1U << bit;
}

static void exclude_all(Masking *masking) {
    for (int atom = 0; atom < masking->tiling->group_count * TILE_SIZE; atom++)
        exclude(masking, atom, atom);
    for (int atom = 0; atom < masking->tiling->atom_count; atom++)
        for (int i = masking->starts[atom]; i < masking->starts[atom + 1]; i++)
            exclude(masking, atom, masking->exclusions[i]);
}

static Status send_masks(Tiling *tiling, Masking *masking) {
    TRY(ALLOCATE(masking->places, tiling->tile_count));
    exclude_all(masking);
    TRY(ALLOCATE(masking->masks, masking->words));
    exclude_all(masking);
    TRY(own_upload(&tiling->owner, &tiling->config, (DeviceType){DEVICE_INT32, 1}, (size_t)tiling->tile_count,
                   masking->places, &tiling->mask_places));
    return own_upload(&tiling->owner, &tiling->config, (DeviceType){DEVICE_UINT32, 1}, (size_t)masking->words,
                      masking->masks, &tiling->masks);
}

Status tiling_exclude(Tiling *tiling, const int *exclusion_starts, const int *exclusions) {
    Masking masking = {tiling, exclusion_starts, exclusions, .words = TILE_SIZE};
    const Status status = send_masks(tiling, &masking);
    free(masking.places);
    free(masking.masks);
    return status;
}

Status tiling_follow_box(Tiling *tiling) {
    const Box *box = &tiling->runtime->evaluation.box;
    if (!tiling->config.is_periodic)
        return STATUS_OK;
    TRY(box_check(box, tiling->cutoff));
    if (!boxes_are_equal(box, &tiling->box)) {
        set_box(tiling, box);
        runtime_forget_plans(tiling->runtime);
    }
    return STATUS_OK;
}

Status tiling_add_culling(Tiling *tiling, Chain *chain) {
    if (!tiling->culls)
        return STATUS_OK;
    const size_t blocks = blocks_for((size_t)tiling->group_count, BOUNDS_BLOCK);
    TRY(LAUNCH(chain, tiling->bound_groups, blocks, BOUNDS_BLOCK, BOUNDS_ARGUMENTS));
    TRY(LAUNCH(chain, tiling->mark_tiles, tiling->counts.size, CULL_BLOCK, CULL_ARGUMENTS));
    return LAUNCH(chain, tiling->list_tiles, tiling->counts.size, CULL_BLOCK, CULL_ARGUMENTS);
}

Status tiling_start_program(const Tiling *tiling, ProgramText *text) {
    enum { LOCAL_BYTES = 30 << 10 };
    const KernelConfig *config = &tiling->config;
    const int warps = warps_in_block(tiling);
    const int blocks = tiling->resident_warps / warps;
    TRY(program_start(text, config));
    define_int(text, "TILE_WARPS", warps);
    define_int(text, "RESIDENT_BLOCKS", config_fitting_blocks(config, blocks, LOCAL_BYTES));
    define_int(text, "WARP_PRIMITIVES", config->tuning.warp_primitives);
    define_int(text, "HAS_CUTOFF", tiling->cutoff > 0);
    define_int(text, "CULLS_TILES", tiling->culls);
    return STATUS_OK;
}

int tiling_block_size(const Tiling *tiling) {
    return warps_in_block(tiling) * TILE_SIZE;
}

// With culling, a few waves of blocks even out the tiles' different lengths.
size_t tiling_blocks(const Tiling *tiling) {
    const int warps = warps_in_block(tiling);
    const size_t all = blocks_for(part_count(tiling), warps);
    const size_t waves = CULLED_WAVES * (size_t)(device_warps(tiling) / warps) + LEAST_BLOCKS;
    return tiling->culls && waves < all ? waves : all;
}

bool tiling_leaves_room(const Tiling *tiling) {
    return !tiling->culls && part_count(tiling) < (size_t)device_warps(tiling) * 3 / 4;
}

DeviceArgument tiling_geometry(const Tiling *tiling) {
    return (DeviceArgument){.value = &tiling->geometry,
                            .bytes = sizeof(Geometry) / (is_double(tiling) ? 1 : 2)};
}
