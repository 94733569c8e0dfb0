#include "step/whole_step.h"

#include "runtime/module.h"

bool whole_step_uses_host_forces(const Bonded *bonded) {
    return bonded && bonded->sums.size == 0;
}

static Status enqueue_host_terms(const void *argument) {
    const WholeStep *step = argument;
    return step->host_terms.enqueue(step->host_terms.argument, step->early_stream);
}

static Status add_early(void *argument, Chain *chain) {
    WholeStep *step = argument;
    step->early_stream = chain->stream;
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
    return runtime_step(runtime, &(StepStages){kind, add_early, add_last, step});
}
