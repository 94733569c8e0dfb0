#include "nonbonded/direct/direct.h"

#include "base/memory.h"
#include "nonbonded/direct/arguments.h"

#include <stdlib.h>

extern const KernelFile nonbonded_direct_evaluator_cl;

// A Custom force in the same pass usually replaces the Lennard-Jones terms, so they are then compiled only if
// there are any.
static void write_evaluator(const Evaluator *evaluator, bool shares_pass, ProgramText *text) {
    const Direct *direct = evaluator->owner;
    potential_define(&direct->potential, text);
    define_int(text, "HAS_LJ", !shares_pass || particles_have_lj(direct->particles));
    program_include(text, &nonbonded_direct_evaluator_cl);
}

static Status lend_arguments(const Evaluator *evaluator, const Argument **place, Status (*then)(void *),
                             void *job) {
    const Direct *direct = evaluator->owner;
    const Payload *payload = &direct->particles->payload;
    *place = ARGUMENTS(BUILT_IN_ARGUMENTS);
    return then(job);
}

Status direct_initialize(Direct *direct, const Particles *particles) {
    Runtime *runtime = particles->runtime;
    const KernelConfig *config = &runtime->config;
    const Model *model = particles->model;
    const size_t count = (size_t)model->spec.exception_count;
    const double cutoff =
        model->spec.method == METHOD_NO_CUTOFF ? NO_CUTOFF : fmin(model->spec.cutoff, NO_CUTOFF);
    direct->particles = particles;
    TRY(exclusions_initialize(&direct->exclusions, particles->owner, &runtime->atoms, model->exclusion_starts,
                              model->exclusions));
    TRY(own_buffer(particles->owner, config, (DeviceType){DEVICE_INT32, 2}, count, &direct->exception_atoms));
    TRY(own_buffer(particles->owner, config, config_real(config, 4), count, &direct->exceptions));
    TRY(potential_initialize(&direct->potential, particles, cutoff));
    TRY(pair_pass_initialize(&direct->pass, runtime, cutoff, &direct->exclusions));
    direct->evaluator = (Evaluator){.kind = EVALUATOR_BUILT_IN,
                                    .owner = direct,
                                    .write = write_evaluator,
                                    .lend_arguments = lend_arguments,
                                    .sorted = &particles->payload.sorted,
                                    .listed_count = model->spec.exception_count};
    pair_pass_add(&direct->pass, &direct->evaluator);
    return STATUS_OK;
}

// Swapped molecules have the same pure exclusions, so those stay where they are.
Status direct_place_exceptions(const Direct *direct) {
    const Model *model = direct->particles->model;
    int(*ends)[2] = NULL;
    TRY(ALLOCATE(ends, model->spec.exception_count));
    for (int i = 0; i < model->spec.exception_count; i++)
        for (int end = 0; end < 2; end++) {
            const int particle = model->spec.exceptions[i].atoms[end];
            ends[i][end] =
                model->is_pure_exclusion[i] ? particle : particles_place(direct->particles, particle);
        }
    const Status status = config_upload(&direct->particles->runtime->config, &direct->exception_atoms, ends);
    free(ends);
    return status;
}

Status direct_write_exception(const Direct *direct, int exception) {
    const Model *model = direct->particles->model;
    if (model->is_pure_exclusion[exception])
        return STATUS_OK;
    const Parameters *own = &model->exceptions[exception];
    const bool has_lj =
        own->epsilon != 0 && model_core_of_pair(model, model->spec.exceptions[exception].atoms) == 0;
    const double row[4] = {model->coulomb_constant * own->charge, has_lj ? own->sigma : 0,
                           has_lj ? 4 * own->epsilon : 0};
    return row_scatter_write(&direct->particles->runtime->scatter, &direct->exceptions, exception, row);
}
