#include "step/whole_step.h"

#include "runtime/module.h"

bool whole_step_uses_host_forces(const Bonded *bonded) {
    return bonded && bonded->sums.size == 0;
}

static Status enqueue_host_terms(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return step->host_terms.enqueue(step->host_terms.argument, stream);
}

static Status add_early(void *argument, Chain *chain) {
    const WholeStep *step = argument;
    if (step->bonded)
        TRY(bonded_add_for_step(step->bonded, chain, step->groups));
    if (step->host_terms.enqueue)
        TRY(chain_call(chain, enqueue_host_terms, step));
    return step->request.flags & REMOVES_DRIFT ? stepper_add_momentum(step->stepper, chain) : STATUS_OK;
}

static Status add_last(void *argument, const Atoms *atoms, Chain *chain) {
    const WholeStep *step = argument;
    const EngineForces engine = {atoms->slots, atoms->sums, atoms->state,
                                 step->bonded ? step->bonded->sums : (DeviceBuffer){0}};
    return move_add(&step->request, &engine, chain);
}

Status whole_step_run(WholeStep *step, unsigned kind, Runtime *runtime) {
    TRY(runtime_step(runtime, &(StepStages){kind, add_early, add_last, step}));
    return move_send_sums(step->request.move, runtime->host.stream);
}

static Status clear_host_energy(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return device_buffer_clear(&step->host_energy, 0, step->host_energy.size, stream);
}

static Status send_move_sums(const void *argument, DeviceStream *stream) {
    const WholeStep *step = argument;
    return move_send_sums(step->request.move, stream);
}

static Status add_early_energies(void *argument, Chain *chain) {
    const WholeStep *step = argument;
    TRY(chain_call(chain, clear_host_energy, step));
    if (step->bonded)
        TRY(bonded_add_energy(step->bonded, chain, step->groups));
    if (step->host_terms.enqueue)
        TRY(chain_call(chain, enqueue_host_terms, step));
    if (!step->request.move)
        return STATUS_OK;
    TRY(move_add(&step->request, &(EngineForces){0}, chain));
    return chain_call(chain, send_move_sums, step);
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
