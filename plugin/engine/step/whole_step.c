#include "step/whole_step.h"

#include "runtime/module.h"

bool whole_step_uses_openmm_forces(const Bonded *bonded) {
    return bonded && bonded->sums.size == 0;
}

static Status enqueue_stock_terms(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return step->stock_terms.enqueue(step->stock_terms.argument, stream);
}

static Status add_early(void *argument, Chain *chain) {
    const WholeStep *step = argument;
    if (step->bonded)
        TRY(bonded_add_for_step(step->bonded, chain, step->force_groups));
    if (step->stock_terms.enqueue)
        TRY(chain_call(chain, enqueue_stock_terms, step));
    return step->request.flags & REMOVES_CM_MOTION ? stepper_add_momentum(step->stepper, chain) : STATUS_OK;
}

static Status add_last(void *argument, const Atoms *atoms, Chain *chain) {
    const WholeStep *step = argument;
    const EngineForces engine = {atoms->slots, atoms->sums, atoms->state,
                                 step->bonded ? step->bonded->sums : (DeviceBuffer){0}};
    return update_add(&step->request, &engine, chain);
}

Status whole_step_run(WholeStep *step, unsigned kind, Runtime *runtime) {
    TRY(runtime_step(runtime, &(StepStages){kind, add_early, add_last, step}));
    return update_send_sums(step->request.update, runtime->setup.stream);
}

static Status clear_openmm_energy(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return device_buffer_clear(&step->openmm_energy, 0, step->openmm_energy.size, stream);
}

static Status send_update_sums(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return update_send_sums(step->request.update, stream);
}

static Status add_early_energies(void *argument, Chain *chain) {
    const WholeStep *step = argument;
    TRY(chain_call(chain, clear_openmm_energy, step));
    if (step->bonded)
        TRY(bonded_add_energy(step->bonded, chain, step->force_groups));
    if (step->stock_terms.enqueue)
        TRY(chain_call(chain, enqueue_stock_terms, step));
    if (!step->request.update)
        return STATUS_OK;
    TRY(update_add(&step->request, &(EngineForces){0}, chain));
    return chain_call(chain, send_update_sums, step);
}

static Status send_total(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return total_send(step->total, stream);
}

static Status add_total(void *argument, const Atoms *atoms, Chain *chain) {
    (void)atoms;
    const WholeStep *step = argument;
    TRY(total_add(step->total, chain));
    return chain_call(chain, send_total, step);
}

Status whole_step_run_energy(WholeStep *step, unsigned kind, Runtime *runtime) {
    return runtime_query(runtime, &(StepStages){kind, add_early_energies, add_total, step});
}
