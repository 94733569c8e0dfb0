#include "nonbonded/perturbed/perturbed.h"

#include "model/alchemy/lambda_derivatives.h"
#include "nonbonded/perturbed/arguments.h"
#include "nonbonded/perturbed/layout.h"
#include "pairs/layout.h"
#include "pairs/surroundings.h"

extern const KernelFile nonbonded_perturbed_perturbed_cl, nonbonded_perturbed_lambda_derivatives_cl;

// The bits of a task.
enum { TASK_TERMS = 1, TASK_DIRECT = 2, TASK_ANALYSIS = 4 };

static const Model *model_of(const Perturbed *perturbed) {
    return perturbed->direct->particles->model;
}

static const KernelConfig *config_of(const Perturbed *perturbed) {
    return &perturbed->module.runtime->config;
}

static Owner *owner_of(const Perturbed *perturbed) {
    return perturbed->direct->particles->owner;
}

static int at_most(int value, int limit) {
    return value < limit ? value : limit;
}

// Forces and energies need only the terms that the pair kernel leaves out.
static PerturbedCounts counts_of(const Perturbed *perturbed, bool takes_all) {
    const Model *model = model_of(perturbed);
    const Perturbation *perturbation = &model->perturbation;
    const int active = takes_all ? perturbation->particle_count : perturbation->soft_count;
    return (PerturbedCounts){.subsets = perturbation->subset_count,
                             .cores = model_core_count(model),
                             .soft = perturbation->soft_count,
                             .particles = perturbation->particle_count,
                             .changing = perturbation->changing_count,
                             .first_exception_slot = gradient_first_exception(model),
                             .first_core_slot = gradient_first_core(model),
                             .active_particles = active,
                             .active_exceptions =
                                 takes_all ? perturbation->exception_count : perturbation->changing_count,
                             .blocks_each = walk_blocks_each(config_of(perturbed), active)};
}

// With several states, those of each one.
static size_t block_count(const Perturbed *perturbed, PerturbedCounts counts, int states) {
    const int exception_blocks = (int)blocks_for((size_t)counts.active_exceptions, WALK_BLOCK);
    const int limit = walk_most_blocks(config_of(perturbed)) / states + (states > 1);
    return (size_t)at_most(counts.active_particles * counts.blocks_each + exception_blocks, limit);
}

static bool has_derivatives(const Perturbed *perturbed) {
    return model_of(perturbed)->derivative_term_count > 0;
}

static Status prepare_kernels(const Perturbed *perturbed, PerturbedKernels *kernels, bool is_analysis) {
    const KernelConfig *config = config_of(perturbed);
    const bool with_derivatives = has_derivatives(perturbed) && !is_analysis;
    const size_t threads = block_count(perturbed, counts_of(perturbed, with_derivatives), 1) * WALK_BLOCK;
    TRY(own_buffer(owner_of(perturbed), config, config_mixed(config),
                   threads * (is_analysis ? TALLY_PARTS : 1), &kernels->energies));
    ProgramText text;
    TRY(program_start(&text, config));
    define_cutoff(&text, perturbed->direct->potential.cutoff);
    potential_define(&perturbed->direct->potential, &text);
    define_int(&text, "ANALYSIS", is_analysis);
    define_int(&text, "DERIVATIVES", with_derivatives);
    program_include(&text, &nonbonded_perturbed_perturbed_cl);
    const KernelName names[] = {{"perturbed_terms", &kernels->terms},
                                {is_analysis ? NULL : "perturbed_states", &kernels->states},
                                {"export_derivatives", &kernels->export_derivatives},
                                {0}};
    return own_program(owner_of(perturbed), &text, &nonbonded_perturbed_lambda_derivatives_cl, names,
                       &kernels->program);
}

Status perturbed_make_ready(Perturbed *perturbed, const int *derivative_columns) {
    const KernelConfig *config = config_of(perturbed);
    const Model *model = model_of(perturbed);
    TRY(perturbed_data_initialize(&perturbed->data, perturbed->direct->particles, derivative_columns));
    if (has_derivatives(perturbed)) {
        const int slots = gradient_first_core(model) + CORE_COPIES * model_core_count(model);
        TRY(own_buffer(owner_of(perturbed), config, config_force_sum(config), (size_t)slots,
                       &perturbed->gradient));
        TRY(own_buffer(owner_of(perturbed), config, config_real(config, 1),
                       (size_t)gradient_first_exception(model), &perturbed->potentials));
    }
    TRY(prepare_kernels(perturbed, &perturbed->evaluation, false));
    perturbed->is_ready = true;
    return STATUS_OK;
}

void perturbed_select(Perturbed *perturbed, const Request *request, bool is_analysis) {
    if (!perturbed->is_ready)
        return;
    const Model *model = model_of(perturbed);
    const bool has_terms =
        is_analysis ? model->perturbation.soft_count > 0
                    : model_has_soft_terms(model, request) || (request->direct && has_derivatives(perturbed));
    perturbed->source_kinds = is_analysis ? 0 : model_source_kinds(model, request);
    if (has_terms)
        perturbed->module.task =
            TASK_TERMS | (request->direct ? TASK_DIRECT : 0) | (is_analysis ? TASK_ANALYSIS : 0);
    else if (perturbed->source_kinds > 0 && has_derivatives(perturbed))
        perturbed->module.task = TASK_DIRECT; // no stage, but the potentials are to be exported
}

static Status prepare(Module *module) {
    Perturbed *perturbed = (Perturbed *)module;
    return module->task & TASK_ANALYSIS && !perturbed->analysis.program
               ? prepare_kernels(perturbed, &perturbed->analysis, true)
               : STATUS_OK;
}

typedef struct Job {
    DeviceKernel *kernel;
    PerturbedCounts counts;
    bool forces, energy, direct;
    int states;
    const DeviceBuffer *rows, *energies;
} Job;

static Status launch(const Perturbed *perturbed, Chain *chain, Job job) {
    const Atoms *atoms = &perturbed->module.runtime->atoms;
    const Direct *direct = perturbed->direct;
    const PerturbedData *data = &perturbed->data;
    return LAUNCH(chain, job.kernel, (size_t)job.states * block_count(perturbed, job.counts, job.states),
                  WALK_BLOCK, PERTURBED_ARGUMENTS);
}

static Status add_stages(Module *module, Chain *trunk) {
    const Perturbed *perturbed = (Perturbed *)module;
    if (!(module->task & TASK_TERMS))
        return STATUS_OK;
    const bool is_analysis = (module->task & TASK_ANALYSIS) != 0;
    const PerturbedKernels *kernels = is_analysis ? &perturbed->analysis : &perturbed->evaluation;
    const Evaluation *evaluation = &module->runtime->evaluation;
    Chain chain = chain_branch(trunk, TRACK_SIDE, STAGE_PAIRS);
    return launch(perturbed, &chain,
                  (Job){kernels->terms, counts_of(perturbed, has_derivatives(perturbed) && !is_analysis),
                        evaluation->forces, evaluation->energy, (module->task & TASK_DIRECT) != 0, 1,
                        &perturbed->data.rows, &kernels->energies});
}

static Status export_sums(Module *module, Chain *openmm) {
    const Perturbed *perturbed = (Perturbed *)module;
    Runtime *runtime = module->runtime;
    if (module->task & TASK_TERMS)
        TRY(runtime_export_energy(runtime, openmm, &perturbed->evaluation.energies));
    if (!module->task || !has_derivatives(perturbed))
        return STATUS_OK;
    const Model *model = model_of(perturbed);
    const OpenMMBuffers *buffers = &runtime->buffers;
    const int slots = (int)perturbed->gradient.size;
    const int potentials = perturbed->source_kinds * model->perturbation.particle_count;
    const int rows = at_most((int)buffers->derivatives.size / buffers->derivative_columns, slots);
    TRY(LAUNCH(openmm, perturbed->evaluation.export_derivatives, blocks_for((size_t)rows, WALK_BLOCK),
               WALK_BLOCK, EXPORT_DERIVATIVES_ARGUMENTS));
    return schedule_note_openmm_reads(&runtime->schedule);
}

static Status clear_sums(Module *module) {
    const Perturbed *perturbed = (Perturbed *)module;
    TRY(runtime_clear(module->runtime, &perturbed->gradient));
    TRY(runtime_clear(module->runtime, &perturbed->evaluation.energies));
    return runtime_clear(module->runtime, &perturbed->analysis.energies);
}

static const ModuleMethods METHODS = {
    .prepare = prepare, .add_stages = add_stages, .export_sums = export_sums, .clear_sums = clear_sums};

Status perturbed_initialize(Perturbed *perturbed, Runtime *runtime, const Direct *direct) {
    perturbed->module.methods = &METHODS;
    perturbed->direct = direct;
    return runtime_add(runtime, &perturbed->module);
}

size_t perturbed_state_energies_size(const Perturbed *perturbed, int states) {
    return (size_t)states * block_count(perturbed, counts_of(perturbed, true), states);
}

Status perturbed_state_energies(const Perturbed *perturbed, Chain *now, const Request *request, int states,
                                const DeviceBuffer *rows, const DeviceBuffer *energies) {
    return launch(perturbed, now,
                  (Job){perturbed->evaluation.states, counts_of(perturbed, true), false, true,
                        request->direct, states, rows, energies});
}
