#include "nonbonded/direct/direct.h"

#include "nonbonded/direct/arguments.h"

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
    const StandIn *stand_in = pair_pass_stand_in(&direct->pass);
    const DeviceBuffer *carried = stand_in ? stand_in->carried : &direct->particles->payload.carried;
    *place = ARGUMENTS(BUILT_IN_ARGUMENTS);
    return then(job);
}

Status direct_initialize(Direct *direct, const Particles *particles) {
    Runtime *runtime = particles->runtime;
    const Model *model = particles->model;
    const double cutoff =
        model->spec.method == METHOD_NO_CUTOFF ? NO_CUTOFF : fmin(model->spec.cutoff, NO_CUTOFF);
    direct->particles = particles;
    TRY(exclusions_initialize(&direct->exclusions, particles->owner, &runtime->atoms, model->exclusion_starts,
                              model->exclusions));
    TRY(potential_initialize(&direct->potential, particles, cutoff));
    TRY(pair_pass_initialize(&direct->pass, runtime, cutoff, &direct->exclusions));
    direct->evaluator = (Evaluator){.kind = EVALUATOR_BUILT_IN,
                                    .owner = direct,
                                    .write = write_evaluator,
                                    .lend_arguments = lend_arguments,
                                    .sorted = &particles->payload.sorted,
                                    .atom_reals = 4};
    pair_pass_add(&direct->pass, &direct->evaluator);
    return STATUS_OK;
}
