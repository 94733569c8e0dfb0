#include "formula/tile_walk.h"

#include "all_pairs/arguments.h"
#include "formula/arguments.h"
#include "formula/layout.h"
#include "pairs/pair_pass.h"

extern const KernelFile formula_tile_walk_cl;

// In a box, only a System as small as one chain is sure to have many of its pairs within the cutoff.
enum { MOST_ATOMS_IN_A_BOX = 512 };
// More would not fit in local memory.
enum { MOST_VALUE_ROWS = 2, RESIDENT_WARPS = 16 };

bool tile_walk_suits(const Formula *formula) {
    const Runtime *runtime = formula->module.runtime;
    const int most = formula->cutoff == NO_CUTOFF  ? ALL_PAIRS_MAX_ATOMS
                     : runtime->config.is_periodic ? MOST_ATOMS_IN_A_BOX
                                                   : ALL_PAIRS_MAX_ATOMS_WITH_CUTOFF;
    return !formula->has_members && runtime->config.domain_count == 1 && runtime->atoms.count <= most &&
           ROWS_FOR(formula->value_count) <= MOST_VALUE_ROWS;
}

static Status add_stages(Module *module, Chain *trunk) {
    const TileWalk *walk = (TileWalk *)module;
    const Runtime *runtime = module->runtime;
    const Formula *formula = walk->formula;
    const Tiling *tiling = &walk->tiling;
    const size_t spare_blocks = 0;
    Chain chain = chain_branch(trunk, TRACK_BULK, STAGE_PAIRS);
    return module->task ? LAUNCH(&chain, walk->kernel, tiling_blocks(tiling), tiling_block_size(tiling),
                                 TILE_WALK_ARGUMENTS)
                        : STATUS_OK;
}

static Status export_sums(Module *module, Chain *chain) {
    const TileWalk *walk = (TileWalk *)module;
    if (!module->task)
        return STATUS_OK;
    TRY(runtime_export_derivatives(module->runtime, chain, &walk->derivatives,
                                   walk->formula->derivative_count, walk->formula->derivative_columns));
    return runtime_export_energy(module->runtime, chain, &walk->energies);
}

static Status clear_sums(Module *module) {
    const TileWalk *walk = (TileWalk *)module;
    TRY(runtime_clear(module->runtime, &walk->derivatives));
    return runtime_clear(module->runtime, &walk->energies);
}

static const ModuleMethods METHODS = {
    .add_stages = add_stages, .export_sums = export_sums, .clear_sums = clear_sums};

Status tile_walk_initialize(TileWalk *walk, Formula *formula, const int *exclusion_starts,
                            const int *exclusions) {
    Runtime *runtime = formula->module.runtime;
    const KernelConfig *config = &runtime->config;
    Tiling *tiling = &walk->tiling;
    walk->module.methods = &METHODS;
    walk->formula = formula;
    const double cutoff = formula->cutoff == NO_CUTOFF ? 0 : formula->cutoff;
    TRY(tiling_initialize(tiling, runtime,
                          &(TilingSetup){cutoff, config->is_periodic, .may_cull = false, RESIDENT_WARPS}));
    TRY(tiling_exclude(tiling, exclusion_starts, exclusions));
    const size_t blocks = tiling_blocks(tiling);
    TRY(own_buffer(&tiling->owner, config, config_mixed(config), blocks, &walk->energies));
    TRY(own_buffer(&tiling->owner, config, config_mixed(config), blocks * (size_t)formula->derivative_count,
                   &walk->derivatives));
    ProgramText text;
    TRY(tiling_start_program(tiling, &text));
    define_cutoff(&text, formula->cutoff);
    formula_write(formula, &text);
    const KernelName kernels[] = {{"walk_tiles", &walk->kernel}, {0}};
    TRY(own_program(&tiling->owner, &text, &formula_tile_walk_cl, kernels, &walk->program));
    return runtime_add(runtime, &walk->module);
}

void tile_walk_release(TileWalk *walk) {
    runtime_remove(&walk->module);
    owner_release(&walk->tiling.owner);
    *walk = (TileWalk){0};
}

void tile_walk_select(TileWalk *walk) {
    walk->module.task = 1;
}
