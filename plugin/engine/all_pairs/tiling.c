#include "all_pairs/tiling.h"

#include "all_pairs/arguments.h"
#include "base/memory.h"

#include <stdlib.h>

extern const KernelFile all_pairs_bounds_cl;

// Where tiles are culled, a block looks at no fewer than this many.
enum { LEAST_CANDIDATES = 8 };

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

// Each part stages its atoms anew. Still, a tile with close pairs takes several times as long as the others,
// so halves pay until there are a few waves of them. Smaller parts pay until the device is half full.
static int choose_part_bits(const Tiling *tiling) {
    int bits = tiling->tile_count < 2 * device_warps(tiling);
    while (TILE_TURNS >> bits > 1 && tiling->tile_count << bits < device_warps(tiling) / 2)
        bits++;
    return bits;
}

static void set_box(Tiling *tiling, const Box *box) {
    const double *a = box->vectors[0], *b = box->vectors[1], *c = box->vectors[2];
    tiling->box = *box;
    tiling->geometry = (Geometry){
        tiling->cutoff * tiling->cutoff, a[0], b[0], b[1], c[0], c[1], c[2], 1 / a[0], 1 / b[1], 1 / c[2]};
    if (!is_double(tiling))
        narrow_in_place(&tiling->geometry, sizeof(Geometry) / sizeof(double));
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
    tiling->part_bits = tiling->culls ? 0 : choose_part_bits(tiling);
    set_box(tiling, &UNIT_BOX);
    if (!tiling->culls)
        return STATUS_OK;
    TRY(own_buffer(&tiling->owner, &tiling->config, config_real(&tiling->config, 4), 2 * (size_t)groups,
                   &tiling->bounds));
    ProgramText text;
    TRY(program_start(&text, &tiling->config));
    const KernelName kernels[] = {{"bound_groups", &tiling->bound_groups}, {0}};
    return own_program(&tiling->owner, &text, &all_pairs_bounds_cl, kernels, &tiling->program);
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

Status tiling_add_bounds(Tiling *tiling, Chain *chain) {
    const size_t blocks = blocks_for((size_t)tiling->group_count, BOUNDS_BLOCK);
    return tiling->culls ? LAUNCH(chain, tiling->bound_groups, blocks, BOUNDS_BLOCK, BOUNDS_ARGUMENTS)
                         : STATUS_OK;
}

Status tiling_start_program(const Tiling *tiling, int resident_warps, ProgramText *text) {
    enum { LOCAL_BYTES = 30 << 10, RESIDENT_WARPS_IN_DOUBLE = 8 };
    const KernelConfig *config = &tiling->config;
    const int warps = warps_in_block(tiling);
    const int blocks = (is_double(tiling) ? RESIDENT_WARPS_IN_DOUBLE : resident_warps) / warps;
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

// With culling, a few waves of blocks even out their different numbers of tiles.
size_t tiling_blocks(const Tiling *tiling) {
    const size_t tiles = (size_t)tiling->tile_count;
    if (!tiling->culls)
        return blocks_for(tiles << tiling->part_bits, warps_in_block(tiling));
    const size_t least = blocks_for(tiles, tiling_block_size(tiling)),
                 most = blocks_for(tiles, LEAST_CANDIDATES),
                 wanted = (size_t)(3 * device_warps(tiling) / warps_in_block(tiling));
    return wanted < least ? least : wanted > most ? most : wanted;
}

bool tiling_leaves_room(const Tiling *tiling) {
    return !tiling->culls && tiling->tile_count << tiling->part_bits < device_warps(tiling) * 3 / 4;
}

DeviceArgument tiling_geometry(const Tiling *tiling) {
    return (DeviceArgument){.value = &tiling->geometry,
                            .bytes = sizeof(Geometry) / (is_double(tiling) ? 1 : 2)};
}
