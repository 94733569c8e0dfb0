#include "all_pairs/all_pairs.h"

#include "all_pairs/arguments.h"
#include "all_pairs/tables.h"
#include "all_pairs/tiling.h"
#include "base/memory.h"

#include <stdlib.h>

extern const KernelFile all_pairs_born_integrals_cl, all_pairs_hand_over_cl, all_pairs_pair_terms_cl;

// What a program is compiled for: a mask of these and of the terms.
enum { WITH_ENERGY = 4, FOR_FORCES = 8, PAIR_VARIANTS = 8 };

// With more, the kernels would spill registers.
enum { RESIDENT_WARPS = 20 };

typedef struct Compiled {
    DeviceProgram *program;
    DeviceKernel *kernel;
} Compiled;

struct AllPairs {
    Module module; // its task is a mask of terms
    Owner owner;
    PairTables tables;
    Tiling tiling;
    DeviceBuffer integrals, slopes; // of each atom; the second is the energy's, by the first
    DeviceBuffer sums, energies;    // of each atom, unless an update takes the forces; and of each block
    Compiled integrals_kernel, chain_kernel, pair_kernels[PAIR_VARIANTS], hand_over;
};

// Where the device has room, the exceptions get blocks of their own, so that they hold up no tile.
static size_t blocks_for_exceptions(const AllPairs *pairs) {
    return tiling_leaves_room(&pairs->tiling)
               ? blocks_for((size_t)pairs->tables.exception_count, tiling_block_size(&pairs->tiling))
               : 0;
}

// At the first use.
static Status compile(AllPairs *pairs, const KernelFile *file, const char *name, unsigned variant,
                      Compiled *compiled) {
    if (compiled->program)
        return STATUS_OK;
    const Tiling *tiling = &pairs->tiling;
    const Solvent *solvent = &pairs->tables.solvent;
    const bool is_integral = file == &all_pairs_born_integrals_cl, has_solvent = variant & ALL_PAIRS_SOLVENT;
    ProgramText text;
    TRY(tiling_start_program(tiling, &text));
    define_int(&text, "SHARES_ARE_SCALARS", is_integral && !(variant & FOR_FORCES));
    if (is_integral) {
        define_int(&text, "FINDS_FORCES", (variant & FOR_FORCES) != 0);
        define_int(&text, "HAS_NECKS", solvent->neck_types > 0);
        define_int(&text, "COUNTS_WHOLE_SHELLS", solvent->counts_whole_shells);
    } else {
        define_int(&text, "HAS_DIRECT", (variant & ALL_PAIRS_DIRECT) != 0);
        define_int(&text, "HAS_SOLVENT", has_solvent);
        define_int(&text, "HAS_ENERGY", (variant & WITH_ENERGY) != 0);
        define_int(&text, "HAS_FIELD", pairs->tables.constants.field_slope != 0);
        define_int(&text, "HAS_SALT", has_solvent && solvent->kappa != 0);
        define_int(&text, "HAS_PLAIN_RADII", has_solvent && solvent->has_plain_radii);
    }
    const KernelName kernels[] = {{name, &compiled->kernel}, {0}};
    return own_program(&pairs->owner, &text, file, kernels, &compiled->program);
}

static Status compile_hand_over(AllPairs *pairs) {
    if (pairs->hand_over.program)
        return STATUS_OK;
    KernelConfig boxless = pairs->tiling.config; // so that all Systems share one program
    boxless.is_periodic = false;
    ProgramText text;
    TRY(program_start(&text, &boxless));
    const KernelName kernels[] = {{"hand_over", &pairs->hand_over.kernel}, {0}};
    return own_program(&pairs->owner, &text, &all_pairs_hand_over_cl, kernels, &pairs->hand_over.program);
}

static Status add_pass(const AllPairs *pairs, Chain *chain, const Compiled *pass, DeviceBuffer sums,
                       size_t spare_blocks) {
    const Runtime *runtime = pairs->module.runtime;
    const Tiling *tiling = &pairs->tiling;
    const PairTables *tables = &pairs->tables;
    const bool is_double = runtime->config.precision == PRECISION_DOUBLE;
    PairConstants values = tables->constants;
    if (!is_double)
        narrow_in_place(&values, sizeof values / sizeof(double));
    const DeviceArgument constants = {.value = &values, .bytes = sizeof values / (is_double ? 1 : 2)};
    const size_t blocks = spare_blocks + tiling_blocks(tiling);
    return pass == &pairs->integrals_kernel || pass == &pairs->chain_kernel
               ? LAUNCH(chain, pass->kernel, blocks, tiling_block_size(tiling), BORN_INTEGRALS_ARGUMENTS)
               : LAUNCH(chain, pass->kernel, blocks, tiling_block_size(tiling), PAIR_TERMS_ARGUMENTS);
}

static Status add_hand_over(const AllPairs *pairs, Chain *chain, bool hands_forces, size_t energy_count) {
    const OpenMMBuffers *openmm = &pairs->module.runtime->buffers;
    const size_t atoms = (size_t)pairs->tables.atom_count,
                 places = energy_count > 0 ? openmm->energy.size : 0;
    const size_t energy_rows = atoms < places ? atoms : places;
    return LAUNCH(chain, pairs->hand_over.kernel, blocks_for(atoms, HAND_OVER_BLOCK), HAND_OVER_BLOCK,
                  HAND_OVER_ARGUMENTS);
}

static Status add_unsorted(Module *module, Chain *chain) {
    AllPairs *pairs = (AllPairs *)module;
    const bool forces = module->runtime->evaluation.forces, energy = module->runtime->evaluation.energy;
    if (module->task == 0 || !(forces || energy))
        return STATUS_OK;
    const DeviceBuffer taken = runtime_unsorted_sums(module->runtime);
    const DeviceBuffer sums = taken.size > 0 ? taken : pairs->sums;
    const bool has_solvent = module->task & ALL_PAIRS_SOLVENT, hands_forces = forces && taken.size == 0;
    const unsigned variant = module->task | (energy ? WITH_ENERGY : 0);
    const size_t spare_blocks = module->task & ALL_PAIRS_DIRECT ? blocks_for_exceptions(pairs) : 0;

    // Nothing is launched until all is compiled, since each kernel leaves sums for the next to clear.
    const KernelFile *born = &all_pairs_born_integrals_cl;
    if (has_solvent)
        TRY(compile(pairs, born, "born_integrals", 0, &pairs->integrals_kernel));
    TRY(compile(pairs, &all_pairs_pair_terms_cl, "pair_terms", variant, &pairs->pair_kernels[variant]));
    if (has_solvent && forces)
        TRY(compile(pairs, born, "born_integrals", FOR_FORCES, &pairs->chain_kernel));
    if (hands_forces || energy)
        TRY(compile_hand_over(pairs));

    chain->kind = STAGE_PAIRS;
    TRY(tiling_add_culling(&pairs->tiling, chain));
    if (has_solvent)
        TRY(add_pass(pairs, chain, &pairs->integrals_kernel, sums, 0));
    TRY(add_pass(pairs, chain, &pairs->pair_kernels[variant], sums, spare_blocks));
    if (has_solvent && forces)
        TRY(add_pass(pairs, chain, &pairs->chain_kernel, sums, 0));
    const size_t energy_count = energy ? spare_blocks + tiling_blocks(&pairs->tiling) : 0;
    return hands_forces || energy ? add_hand_over(pairs, chain, hands_forces, energy_count) : STATUS_OK;
}

static const ModuleMethods METHODS = {.add_unsorted = add_unsorted, .is_long = true};

static Status initialize(AllPairs *pairs, Runtime *runtime, const AllPairsSetup *setup) {
    const KernelConfig *config = &runtime->config;
    const int count = runtime->setup.atom_count;
    TRY(tiling_initialize(
        &pairs->tiling, runtime,
        &(TilingSetup){setup->cutoff, setup->is_periodic, .may_cull = true, RESIDENT_WARPS}));
    if (setup->model)
        TRY(tiling_exclude(&pairs->tiling, setup->model->exclusion_starts, setup->model->exclusions));
    TRY(runtime_add(runtime, &pairs->module));
    TRY(runtime_reserve_unsorted_sums(runtime, (size_t)count));
    PairTables *tables = &pairs->tables;
    TRY(pair_tables_initialize(tables, config, count, setup->model, setup->solvent));

    const DeviceType sum = {config->tuning.sums == SUMS_INTEGER ? DEVICE_INT64 : DEVICE_FLOAT, 1};
    const size_t blocks = blocks_for_exceptions(pairs) + tiling_blocks(&pairs->tiling);
    TRY(own_buffer(&pairs->owner, config, sum, tables->row_count, &pairs->integrals));
    TRY(own_buffer(&pairs->owner, config, sum, tables->row_count, &pairs->slopes));
    TRY(own_buffer(&pairs->owner, config, config_force_sum(config), (size_t)count, &pairs->sums));
    return own_buffer(&pairs->owner, config, config_mixed(config), blocks, &pairs->energies);
}

Status all_pairs_create(Runtime *runtime, const AllPairsSetup *setup, AllPairs **pairs) {
    TRY(ALLOCATE(*pairs, 1));
    (*pairs)->module.methods = &METHODS;
    const Status status = initialize(*pairs, runtime, setup);
    if (status != STATUS_OK) {
        all_pairs_destroy(*pairs);
        *pairs = NULL;
    }
    return status;
}

void all_pairs_destroy(AllPairs *pairs) {
    if (!pairs)
        return;
    runtime_remove(&pairs->module);
    owner_release(&pairs->tiling.owner);
    owner_release(&pairs->tables.owner);
    owner_release(&pairs->owner);
    free(pairs);
}

Status all_pairs_update_model(AllPairs *pairs, const Model *model) {
    return pair_tables_send_model(&pairs->tables, model);
}

Status all_pairs_update_solvent(AllPairs *pairs, const Solvent *solvent) {
    const PairConstants *constants = &pairs->tables.constants, before = *constants;
    const Status status = pair_tables_send_solvent(&pairs->tables, solvent);
    if (constants->series_squared != before.series_squared || constants->neck_squared != before.neck_squared)
        runtime_forget_plans(pairs->module.runtime);
    return status;
}

Status all_pairs_select(AllPairs *pairs, unsigned terms) {
    TRY(tiling_follow_box(&pairs->tiling));
    pairs->module.task = terms;
    return STATUS_OK;
}
