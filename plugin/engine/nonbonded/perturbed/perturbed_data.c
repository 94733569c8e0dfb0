#include "nonbonded/perturbed/perturbed_data.h"

#include "base/memory.h"
#include "model/alchemy/lambda_derivatives.h"
#include "model/alchemy/perturbation.h"
#include "nonbonded/perturbed/layout.h"

#include <stdlib.h>

typedef struct Rows {
    double values[ROWS_EACH][4];
} Rows;

static const Model *model_of(const PerturbedData *data) {
    return data->particles->model;
}

static int first_exception(const Model *model) {
    return model_core_count(model) + model->perturbation.particle_count;
}

int perturbed_state_rows(const Model *model) {
    return ROWS_EACH * (first_exception(model) + model->perturbation.changing_count);
}

static Rows core_rows(const Model *model, const Request *request, int index) {
    const SoftCore *core = &model->perturbation.cores[index];
    const double on = model_core_is_requested(model, request, index);
    return (Rows){
        {{on * core->scale, core->softness, core->kind == SOFT_CORE_GAPSYS ? 0 : core->power, core->mix},
         {on * core->scale_slope, core->softness_slope}}};
}

static Rows particle_rows(const Model *model, int particle) {
    const MixingValues lj = model_mixing_values(model, particle, &model->particles[particle]);
    const double source = model->spec.method == METHOD_LJPME ? model_dispersion_source(model, particle) : 0;
    return (Rows){{{lj.width[0], lj.depth[0], lj.width[1], lj.depth[1]},
                   {model->particles[particle].charge, 0, 0, source}}};
}

static Rows exception_rows(const Model *model, int exception) {
    const PairEnds ends = model_exception_ends(model, exception);
    return (Rows){{{ends.sigma[0], ends.strength[0], ends.sigma[1], ends.strength[1]},
                   {model->coulomb_constant * model->exceptions[exception].charge}}};
}

void perturbed_fill_state(const Model *model, const Request *request, bool only_change, double (*rows)[4]) {
    const Perturbation *perturbation = &model->perturbation;
    Rows *next = (Rows *)rows;
    for (int core = 0; core < model_core_count(model); core++)
        *next++ = core_rows(model, request, core);
    for (int rank = 0; rank < perturbation->particle_count; rank++, next++)
        if (!only_change || model->change.particles.contains[perturbation->particles[rank]])
            *next = particle_rows(model, perturbation->particles[rank]);
    for (int place = 0; place < perturbation->changing_count; place++, next++)
        if (!only_change || model->change.exceptions.contains[perturbation->exceptions[place]])
            *next = exception_rows(model, perturbation->exceptions[place]);
}

static Status write_rows(const PerturbedData *data, int place, Rows rows) {
    for (int row = 0; row < ROWS_EACH; row++)
        TRY(row_scatter_write(&data->particles->runtime->scatter, &data->rows, ROWS_EACH * place + row,
                              rows.values[row]));
    return STATUS_OK;
}

Status perturbed_data_write_particle(const PerturbedData *data, int particle) {
    const Model *model = model_of(data);
    const Rows rows = particle_rows(model, particle);
    const int rank = model_rank(model, particle);
    if (rank >= 0)
        return write_rows(data, model_core_count(model) + rank, rows);
    return row_scatter_write(&data->particles->runtime->scatter, &data->mixing_values,
                             particles_place(data->particles, particle), rows.values[0]);
}

Status perturbed_data_write_exception(const PerturbedData *data, int exception) {
    const Model *model = model_of(data);
    const int *listed = model->perturbation.exceptions;
    const int *found = find_index(listed, model->perturbation.changing_count, exception);
    return found ? write_rows(data, first_exception(model) + (int)(found - listed),
                              exception_rows(model, exception))
                 : STATUS_OK;
}

Status perturbed_data_write_cores(const PerturbedData *data, const Request *request) {
    const Model *model = model_of(data);
    for (int core = 0; core < model_core_count(model); core++)
        TRY(write_rows(data, core, core_rows(model, request, core)));
    for (int i = 0; i < model->derivative_term_count; i++) {
        const DerivativeTerm *term = &model->derivative_terms[i];
        const double row[4] = {term->factors[0], term->factors[1], term->factors[2],
                               data->derivative_columns[term->derivative]};
        TRY(row_scatter_write(&data->particles->runtime->scatter, &data->rows,
                              perturbed_state_rows(model) + i, row));
    }
    return STATUS_OK;
}

typedef void Filler(const PerturbedData *data, int *words);

static Status upload_words(const PerturbedData *data, const DeviceBuffer *buffer, Filler *fill) {
    int *words = NULL;
    TRY(ALLOCATE(words, buffer->size * (size_t)buffer->type.width));
    fill(data, words);
    const Status status = config_upload(&data->particles->runtime->config, buffer, words);
    free(words);
    return status;
}

static void fill_marks(const PerturbedData *data, int *words) {
    const Model *model = model_of(data);
    for (int particle = 0; particle < model->spec.particle_count; particle++) {
        int *mark = words + 2 * (size_t)particles_place(data->particles, particle);
        mark[0] = model_subset(model, particle);
        mark[1] = model_rank(model, particle);
    }
}

static void fill_atoms(const PerturbedData *data, int *words) {
    const Perturbation *perturbation = &model_of(data)->perturbation;
    for (int rank = 0; rank < perturbation->particle_count; rank++)
        words[rank] = particles_place(data->particles, perturbation->particles[rank]);
}

static void fill_exceptions(const PerturbedData *data, int *words) {
    const Model *model = model_of(data);
    for (int place = 0; place < model->perturbation.exception_count; place++, words += 4) {
        const int *atoms = model->spec.exceptions[model->perturbation.exceptions[place]].atoms;
        words[0] = particles_place(data->particles, atoms[0]);
        words[1] = particles_place(data->particles, atoms[1]);
        words[2] = model_core_of_pair(model, atoms);
    }
}

static void fill_term_starts(const PerturbedData *data, int *words) {
    const Model *model = model_of(data);
    for (int i = 0; i < model->derivative_term_count; i++)
        words[model->derivative_terms[i].slot + 1]++;
    for (int slot = 0; slot < gradient_slot_count(model); slot++)
        words[slot + 1] += words[slot];
}

Status perturbed_data_place(PerturbedData *data) {
    TRY(upload_words(data, &data->marks, fill_marks));
    TRY(upload_words(data, &data->perturbed_atoms, fill_atoms));
    return upload_words(data, &data->exceptions, fill_exceptions);
}

Status perturbed_data_initialize(PerturbedData *data, const Particles *particles,
                                 const int *derivative_columns) {
    data->particles = particles;
    data->derivative_columns = derivative_columns;
    const KernelConfig *config = &particles->runtime->config;
    Owner *owner = particles->owner;
    const Model *model = particles->model;
    const Perturbation *perturbation = &model->perturbation;
    const size_t atoms = (size_t)model->spec.particle_count, subsets = (size_t)perturbation->subset_count;
    const DeviceType word = {DEVICE_INT32, 1}, real4 = config_real(config, 4);
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_INT32, 2}, atoms, &data->marks));
    TRY(own_buffer(owner, config, real4, atoms, &data->mixing_values));
    TRY(own_buffer(owner, config, word, (size_t)perturbation->particle_count, &data->perturbed_atoms));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_INT32, 4}, (size_t)perturbation->exception_count,
                   &data->exceptions));
    TRY(own_buffer(owner, config, real4,
                   (size_t)perturbed_state_rows(model) + (size_t)model->derivative_term_count, &data->rows));
    TRY(own_buffer(owner, config, word, (size_t)gradient_slot_count(model) + 1, &data->term_starts));
    TRY(upload_words(data, &data->term_starts, fill_term_starts));
    return own_upload(owner, config, word, subsets * subsets, perturbation->cores_by_subsets,
                      &data->cores_by_subsets);
}
