#include "bonded/listed_pairs.h"

#include "bonded/term_set.h"

enum { PAIRS_ALONE = 1, PAIRS_WITH_TERMS, PAIRS_ANALYSIS }; // the tasks

// More blocks would only give an evaluation of the energy more partial sums to add up.
enum { ENERGY_BLOCKS_PER_UNIT = 8 };

static ListedKernel *kernel_of(ListedPairs *listed) {
    return listed->module.task == PAIRS_ANALYSIS ? &listed->analysis : &listed->usual;
}

static int energy_columns(const ListedPairs *listed) {
    return listed->module.task == PAIRS_ANALYSIS ? listed->source->analysis_columns : 1;
}

// NULL unless the open evaluation takes them along.
static Bonded *terms_of(const ListedPairs *listed) {
    return listed->module.task == PAIRS_WITH_TERMS ? bonded_of(listed->module.runtime) : NULL;
}

static Status reserve_energies(ListedPairs *listed, size_t parts) {
    Runtime *runtime = listed->module.runtime;
    const KernelConfig *config = &runtime->config;
    const size_t most = (size_t)device_info(config->context)->compute_units * ENERGY_BLOCKS_PER_UNIT;
    const size_t size = (parts < most ? parts : most) * BONDED_BLOCK * (size_t)energy_columns(listed);
    DeviceBuffer *energies = &kernel_of(listed)->energies;
    if (energies->size >= size)
        return STATUS_OK;
    runtime_retire_plans(runtime);
    return own_buffer(&listed->owner, config, config_mixed(config), size, energies);
}

static Status prepare(Module *module) {
    ListedPairs *listed = (ListedPairs *)module;
    if (module->task == 0)
        return STATUS_OK;
    Bonded *bonded = terms_of(listed);
    Quads *quads = bonded ? &bonded->quads_with_pairs : &listed->quads;
    TRY(quads_make(quads, module->runtime, bonded ? bonded_interactions(bonded) : (Interactions){0},
                   listed->pairs));
    TRY(reserve_energies(listed, quads_parts(quads)));
    ListedKernel *kernel = kernel_of(listed);
    if (kernel->program)
        return STATUS_OK;
    ProgramText text;
    TRY(program_start(&text, &module->runtime->config));
    listed->source->write(listed, module->task == PAIRS_ANALYSIS, &text);
    return quads_compile(&listed->owner, &text, true, &kernel->program, &kernel->kernel);
}

static Status add_stages(Module *module, Chain *trunk) {
    ListedPairs *listed = (ListedPairs *)module;
    if (module->task == 0)
        return STATUS_OK;
    const Bonded *bonded = terms_of(listed);
    QuadJob job = {.kernel = kernel_of(listed)->kernel,
                   .sums = module->runtime->atoms.sums,
                   .slots = module->runtime->atoms.slots,
                   .energies = kernel_of(listed)->energies,
                   .energy_columns = energy_columns(listed)};
    if (bonded) {
        job.force_groups = bonded->lent.task;
        job.terms = bonded->terms;
        job.box_rows = bonded->box_rows;
    }
    Chain chain = chain_branch(trunk, TRACK_SIDE, STAGE_BONDED);
    chain_join_line(&chain);
    return listed->source->launch(listed, bonded ? &bonded->quads_with_pairs : &listed->quads, job, &chain);
}

static Status export_sums(Module *module, Chain *openmm) {
    const ListedPairs *listed = (ListedPairs *)module;
    return module->task ? runtime_export_energy(module->runtime, openmm, &listed->usual.energies) : STATUS_OK;
}

static Status clear_sums(Module *module) {
    const ListedPairs *listed = (ListedPairs *)module;
    TRY(runtime_clear(module->runtime, &listed->usual.energies));
    return runtime_clear(module->runtime, &listed->analysis.energies);
}

static const ModuleMethods METHODS = {
    .prepare = prepare, .add_stages = add_stages, .export_sums = export_sums, .clear_sums = clear_sums};

Status listed_pairs_initialize(ListedPairs *listed, Runtime *runtime, const PairSourceMethods *source,
                               Interactions pairs) {
    *listed = (ListedPairs){.module = {.methods = &METHODS}, .source = source, .pairs = pairs};
    return runtime_add(runtime, &listed->module);
}

void listed_pairs_release(ListedPairs *listed) {
    Bonded *bonded = listed->module.runtime ? bonded_of(listed->module.runtime) : NULL;
    runtime_remove(&listed->module);
    if (bonded && bonded->borrower == listed) {
        quads_release(&bonded->quads_with_pairs);
        bonded->borrower = NULL;
    }
    quads_release(&listed->quads);
    owner_release(&listed->owner);
}

void listed_pairs_select(ListedPairs *listed, bool is_analysis) {
    if (!listed->module.runtime)
        return;
    listed->module.task = is_analysis ? PAIRS_ANALYSIS : PAIRS_ALONE;
    Bonded *bonded = is_analysis ? NULL : bonded_of(listed->module.runtime);
    if (!bonded || (bonded->alone.task | bonded->lent.task) == 0 ||
        (bonded->borrower && bonded->borrower != listed))
        return;
    bonded->borrower = listed;
    bonded->lent.task |= bonded->alone.task;
    bonded->alone.task = 0;
    listed->module.task = PAIRS_WITH_TERMS;
}

bool listed_pairs_exist(const Runtime *runtime) {
    return module_with(runtime, &METHODS) != NULL;
}
