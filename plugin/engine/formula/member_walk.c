#include "formula/member_walk.h"

#include "base/memory.h"
#include "formula/arguments.h"
#include "formula/layout.h"
#include "kernel/owned.h"
#include "pairs/layout.h"
#include "pairs/pair_pass.h"
#include "pairs/surroundings.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile formula_member_walk_cl;

enum { TASK_EVALUATION = 1, TASK_ANALYSIS };

static const KernelConfig *config_of(const MemberWalk *walk) {
    return &walk->formula->module.runtime->config;
}

// With several states, those of each one.
static size_t block_count(const MemberWalk *walk, int states) {
    return walk_blocks(config_of(walk), walk->members.size, states);
}

static Status allocate_sums(const MemberWalk *walk, int columns, DeviceBuffer *sums) {
    return own_buffer(&walk->formula->owner, config_of(walk), config_mixed(config_of(walk)),
                      block_count(walk, 1) * WALK_BLOCK * (size_t)columns, sums);
}

static Status prepare_kernels(const MemberWalk *walk, MemberKernels *kernels, bool is_analysis) {
    TRY(allocate_sums(walk, is_analysis ? TALLY_PARTS : 1, &kernels->energies));
    ProgramText text;
    TRY(program_start(&text, config_of(walk)));
    define_cutoff(&text, walk->formula->cutoff);
    define_int(&text, "ANALYSIS", is_analysis);
    define_int(&text, "TALLIED_DERIVATIVES", is_analysis ? 0 : walk->formula->derivative_count);
    formula_write(walk->formula, &text);
    const KernelName names[] = {
        {"member_terms", &kernels->terms}, {is_analysis ? NULL : "member_states", &kernels->states}, {0}};
    return own_program(&walk->formula->owner, &text, &formula_member_walk_cl, names, &kernels->program);
}

static Status prepare(Module *module) {
    MemberWalk *walk = (MemberWalk *)module;
    return module->task == TASK_ANALYSIS && !walk->analysis.program
               ? prepare_kernels(walk, &walk->analysis, true)
               : STATUS_OK;
}

typedef struct Job {
    DeviceKernel *kernel;
    bool forces, energy;
    int states;
    const DeviceBuffer *globals, *energies;
} Job;

static Status launch(const MemberWalk *walk, Chain *chain, Job job) {
    const Formula *formula = walk->formula;
    const Atoms *atoms = &walk->module.runtime->atoms;
    return LAUNCH(chain, job.kernel, (size_t)job.states * block_count(walk, job.states), WALK_BLOCK,
                  MEMBER_ARGUMENTS);
}

static Status add_stages(Module *module, Chain *trunk) {
    const MemberWalk *walk = (MemberWalk *)module;
    const MemberKernels *kernels = module->task == TASK_ANALYSIS ? &walk->analysis : &walk->evaluation;
    const Evaluation *evaluation = &module->runtime->evaluation;
    Chain chain = chain_branch(trunk, TRACK_SIDE, STAGE_PAIRS);
    const Job job = {
        kernels->terms,    evaluation->forces, evaluation->energy, 1, &walk->formula->device_globals,
        &kernels->energies};
    return module->task ? launch(walk, &chain, job) : STATUS_OK;
}

static Status export_sums(Module *module, Chain *chain) {
    const MemberWalk *walk = (MemberWalk *)module;
    if (!module->task)
        return STATUS_OK;
    TRY(runtime_export_derivatives(module->runtime, chain, &walk->derivatives,
                                   walk->formula->derivative_count, walk->formula->derivative_columns));
    return runtime_export_energy(module->runtime, chain, &walk->evaluation.energies);
}

static Status clear_sums(Module *module) {
    const MemberWalk *walk = (MemberWalk *)module;
    TRY(runtime_clear(module->runtime, &walk->derivatives));
    TRY(runtime_clear(module->runtime, &walk->evaluation.energies));
    return runtime_clear(module->runtime, &walk->analysis.energies);
}

static const ModuleMethods METHODS = {
    .prepare = prepare, .add_stages = add_stages, .export_sums = export_sums, .clear_sums = clear_sums};

Status member_walk_initialize(MemberWalk *walk, Formula *formula, const int *members, int count) {
    walk->module = (Module){.methods = &METHODS, .cutoff = formula->cutoff};
    walk->formula = formula;
    const KernelConfig *config = config_of(walk);
    TRY(own_upload(&formula->owner, config, (DeviceType){DEVICE_INT32, 1}, (size_t)count, members,
                   &walk->members));
    TRY(allocate_sums(walk, formula->derivative_count, &walk->derivatives));
    TRY(own_buffer(&formula->owner, config, config_real(config, 4), 0, &walk->state_globals));
    TRY(own_buffer(&formula->owner, config, config_mixed(config), 0, &walk->state_energies));
    TRY(prepare_kernels(walk, &walk->evaluation, false));
    return runtime_add(formula->module.runtime, &walk->module);
}

void member_walk_select(MemberWalk *walk, bool is_analysis) {
    walk->module.task = is_analysis ? TASK_ANALYSIS : TASK_EVALUATION;
}

// `scratch` starts zeroed, and has room for the states' rows and then for the partial energies.
static Status sum_states(MemberWalk *walk, const double *states, int state_count, double *scratch,
                         double *energies) {
    const KernelConfig *config = config_of(walk);
    const size_t count = (size_t)walk->formula->global_count, width = 4 * ROWS_FOR(count);
    for (size_t state = 0; state < (size_t)state_count && count > 0; state++)
        memcpy(scratch + state * width, states + state * count, count * sizeof *states);
    if (config->precision != PRECISION_DOUBLE)
        narrow_in_place(scratch, (size_t)state_count * width);
    TRY(config_upload(config, &walk->state_globals, scratch));
    Chain chain = chain_now(config, config->stream);
    TRY(launch(walk, &chain,
               (Job){walk->evaluation.states, false, true, state_count, &walk->state_globals,
                     &walk->state_energies}));
    TRY(download_reals(&walk->state_energies, config->stream, scratch));
    memset(energies, 0, (size_t)state_count * sizeof *energies);
    for (size_t i = 0; i < walk->state_energies.size; i++)
        energies[i % (size_t)state_count] += scratch[i];
    return STATUS_OK;
}

Status member_walk_state_energies(MemberWalk *walk, const double *states, int state_count, double *energies) {
    if (state_count == 0)
        return STATUS_OK;
    const size_t rows = (size_t)state_count * (size_t)ROWS_FOR(walk->formula->global_count);
    const size_t blocks = (size_t)state_count * block_count(walk, state_count);
    TRY(device_buffer_reallocate(&walk->state_globals, rows, NULL));
    TRY(device_buffer_reallocate(&walk->state_energies, blocks, NULL));
    double *scratch = NULL;
    TRY(ALLOCATE(scratch, 4 * rows + blocks));
    const Status status = sum_states(walk, states, state_count, scratch, energies);
    free(scratch);
    return status;
}
