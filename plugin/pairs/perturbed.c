#include "pairs/perturbed.h"

#include "model/alchemy/lambda_derivatives.h"
#include "pairs/layout.h"

extern const char perturbed_kernel_source[];

// The cutoff spans about nine columns, and a few particles are done soonest with a group for each column.
enum { MOST_TEAMS = 9, GROUPS_PER_UNIT = 16 };

static const Atoms *atoms_of(const Perturbed *perturbed) {
    return perturbed->pairs->atoms;
}

static int most_groups(const Perturbed *perturbed) {
    return GROUPS_PER_UNIT * device_info(atoms_of(perturbed)->target->context)->compute_units;
}

static int at_most(int value, int limit) {
    return value < limit ? value : limit;
}

// Forces and energies need only the terms that the pair kernel leaves out.
static PerturbedCounts counts_of(const Perturbed *perturbed, bool takes_all) {
    const Model *model = atoms_of(perturbed)->target->model;
    const Perturbation *perturbation = &model->perturbation;
    const int active = takes_all ? perturbation->particle_count : perturbation->soft_count;
    return (PerturbedCounts){.subsets = perturbation->subset_count,
                             .cores = model_core_count(model),
                             .soft = perturbation->soft_count,
                             .particles = perturbation->particle_count,
                             .changing = perturbation->changing_count,
                             .active_particles = active,
                             .active_exceptions =
                                 takes_all ? perturbation->exception_count : perturbation->changing_count,
                             .teams = at_most(1 + most_groups(perturbed) / (active + 1), MOST_TEAMS)};
}

static size_t group_count(PerturbedCounts counts, int limit) {
    const int exception_groups = (int)groups_for((size_t)counts.active_exceptions, PERTURBED_GROUP);
    return (size_t)at_most(counts.active_particles * counts.teams + exception_groups, limit);
}

static bool has_derivatives(const Perturbed *perturbed) {
    return atoms_of(perturbed)->target->model->derivative_term_count > 0;
}

static Status prepare_kernels(const Perturbed *perturbed, PerturbedKernels *kernels, bool analysis) {
    const Target *target = atoms_of(perturbed)->target;
    const bool slopes = has_derivatives(perturbed) && !analysis;
    Defines defines;
    pairs_start_defines(perturbed->pairs, analysis, &defines);
    define_int(&defines, "DERIVATIVES", slopes);
    const KernelName names[] = {{"perturbed_terms", &kernels->terms},
                                {analysis ? NULL : "perturbed_states", &kernels->states},
                                {"export_derivatives", &kernels->export_derivatives},
                                {0}};
    TRY(defines_compile(&defines, perturbed_kernel_source, names, &kernels->program));
    const size_t threads =
        group_count(counts_of(perturbed, slopes), most_groups(perturbed)) * PERTURBED_GROUP;
    return target_allocate(target, target_wide(target), threads * (analysis ? TALLY_PARTS : 1),
                           &kernels->energies);
}

Status perturbed_initialize(Perturbed *perturbed, const Pairs *pairs, const int *derivative_columns) {
    perturbed_release(perturbed);
    perturbed->pairs = pairs;
    const Target *target = pairs->atoms->target;
    const Model *model = target->model;
    TRY(perturbed_data_initialize(&perturbed->data, pairs->roster, derivative_columns));
    if (has_derivatives(perturbed)) {
        const int slots = gradient_first_core(model) + CORE_COPIES * model_core_count(model);
        TRY(target_allocate(target, pairs->atoms->sums.type, (size_t)slots, &perturbed->gradient));
        TRY(target_allocate(target, target_real(target, 1), (size_t)gradient_first_exception(model),
                            &perturbed->potentials));
    }
    TRY(prepare_kernels(perturbed, &perturbed->evaluation, false));
    perturbed->is_ready = true;
    return STATUS_OK;
}

void perturbed_release(Perturbed *perturbed) {
    perturbed_data_release(&perturbed->data);
    device_buffer_free(&perturbed->gradient);
    device_buffer_free(&perturbed->potentials);
    device_buffer_free(&perturbed->evaluation.energies);
    device_buffer_free(&perturbed->analysis.energies);
    device_program_destroy(perturbed->evaluation.program);
    device_program_destroy(perturbed->analysis.program);
    *perturbed = (Perturbed){0};
}

bool perturbed_has_work(const Perturbed *perturbed, const Request *request) {
    return perturbed->is_ready && (model_has_soft_terms(atoms_of(perturbed)->target->model, request) ||
                                   (request->direct && has_derivatives(perturbed)));
}

typedef struct Launch {
    DeviceKernel *kernel;
    size_t groups;
    PerturbedCounts counts;
    int states;
    const DeviceBuffer *rows, *energies;
} Launch;

static Status launch(const Perturbed *perturbed, DeviceStream *stream, const Request *request, Launch what) {
    const Pairs *pairs = perturbed->pairs;
    const Atoms *atoms = pairs->atoms;
    const PerturbedData *data = &perturbed->data;
    const int forces = request->forces, energy = request->energy, direct = request->direct;
    return DEVICE_LAUNCH(
        what.kernel, stream, what.groups, PERTURBED_GROUP, DEVICE_VALUE(atoms->survey.grid),
        DEVICE_VALUE(what.counts), DEVICE_VALUE(forces), DEVICE_VALUE(energy), DEVICE_VALUE(direct),
        DEVICE_VALUE(what.states), DEVICE_BUFFER(atoms->frame), DEVICE_BUFFER(atoms->state),
        DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->positions), DEVICE_BUFFER(atoms->parameters),
        DEVICE_BUFFER(data->sites), DEVICE_BUFFER(*what.rows), DEVICE_BUFFER(atoms->corrections),
        DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(atoms->slot_atoms), DEVICE_BUFFER(atoms->cell_starts),
        DEVICE_BUFFER(atoms->column_starts), DEVICE_BUFFER(pairs->exclusion_starts),
        DEVICE_BUFFER(pairs->exclusions), DEVICE_BUFFER(data->members), DEVICE_BUFFER(data->cores_by_subsets),
        DEVICE_BUFFER(data->marks), DEVICE_BUFFER(data->exceptions), DEVICE_TABLE(pairs->potential.lj_table),
        DEVICE_TABLE(pairs->potential.coulomb_table), DEVICE_BUFFER(atoms->sums),
        DEVICE_BUFFER(perturbed->gradient), DEVICE_BUFFER(*what.energies));
}

static Status add_terms(const Perturbed *perturbed, const PerturbedKernels *kernels, bool slopes,
                        DeviceStream *stream, const Request *request) {
    const PerturbedCounts counts = counts_of(perturbed, slopes);
    return launch(perturbed, stream, request,
                  (Launch){kernels->terms, group_count(counts, most_groups(perturbed)), counts, 1,
                           &perturbed->data.rows, &kernels->energies});
}

Status perturbed_evaluate(const Perturbed *perturbed, DeviceStream *stream, const Request *request) {
    return add_terms(perturbed, &perturbed->evaluation, has_derivatives(perturbed), stream, request);
}

Status perturbed_prepare_analysis(Perturbed *perturbed) {
    const bool is_needed =
        perturbed->is_ready && atoms_of(perturbed)->target->model->perturbation.soft_count > 0;
    return is_needed && perturbed->analysis.energies.size == 0
               ? prepare_kernels(perturbed, &perturbed->analysis, true)
               : STATUS_OK;
}

Status perturbed_analyze(const Perturbed *perturbed, DeviceStream *stream, const Request *request) {
    return add_terms(perturbed, &perturbed->analysis, false, stream, request);
}

Status perturbed_export_derivatives(const Perturbed *perturbed, DeviceStream *stream, const Request *request,
                                    const DeviceBuffer *derivatives, int columns) {
    const Model *model = atoms_of(perturbed)->target->model;
    const int slots = (int)perturbed->gradient.size, first_core = gradient_first_core(model);
    const int potentials = model_source_kinds(model, request) * model->perturbation.particle_count;
    const int first_term = perturbed_state_rows(model),
              rows = at_most((int)derivatives->size / columns, slots);
    return DEVICE_LAUNCH(perturbed->evaluation.export_derivatives, stream,
                         groups_for((size_t)rows, PERTURBED_GROUP), PERTURBED_GROUP, DEVICE_VALUE(slots),
                         DEVICE_VALUE(first_core), DEVICE_VALUE(potentials), DEVICE_VALUE(first_term),
                         DEVICE_VALUE(rows), DEVICE_VALUE(columns),
                         DEVICE_BUFFER(perturbed->data.term_starts), DEVICE_BUFFER(perturbed->data.rows),
                         DEVICE_BUFFER(perturbed->potentials), DEVICE_BUFFER(perturbed->gradient),
                         DEVICE_BUFFER(*derivatives));
}

size_t perturbed_state_energies_size(const Perturbed *perturbed, int states) {
    return (size_t)states * group_count(counts_of(perturbed, true), 1 + most_groups(perturbed) / states);
}

Status perturbed_state_energies(const Perturbed *perturbed, DeviceStream *stream, const Request *request,
                                int states, const DeviceBuffer *rows, const DeviceBuffer *energies) {
    return launch(perturbed, stream, request,
                  (Launch){perturbed->evaluation.states, perturbed_state_energies_size(perturbed, states),
                           counts_of(perturbed, true), states, rows, energies});
}
