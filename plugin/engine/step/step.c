#include "step/step.h"

#include "runtime/module.h"

_Static_assert(sizeof(StepStage) == 6 * sizeof(int) + 5 * sizeof(void *),
               "a plan's key must have no padding");

void step_add(Step *step, StepStage stage) {
    if (step->count < MOST_STEP_STAGES)
        step->stages[step->count] = stage;
    step->count++;
}

void step_add_update(Step *step, UpdateRequest request, StepPlace place, int scalar) {
    const UpdateRequest named = {.update = request.update};
    bool follows_update = false;
    for (int i = 0; i < step->count && i < MOST_STEP_STAGES; i++)
        follows_update |= step->stages[i].action == STEP_UPDATE;
    if (request.flags & REMOVES_CM_MOTION)
        step_add(step,
                 (StepStage){STEP_SUM_MOMENTUM, follows_update ? place : STEP_BESIDE, .request = named});
    step_add(step, (StepStage){STEP_UPDATE, place, .request = request});
    if (update_sums(request.update))
        step_add(step, (StepStage){STEP_SUM_UPDATE, place, scalar, .request = named});
}

// A step on its way into a plan.
typedef struct Writing {
    Stepper *stepper;
    const Step *step;
    bool evaluates;
    unsigned sources; // of the forces, as flags for the update that takes them
} Writing;

static Status call_openmm(const void *argument, DeviceStream *stream) {
    const StepStage *stage = argument;
    return stage->terms.enqueue(stage->terms.argument, stage->force_groups, stream);
}

static Status clear_energy(const void *argument, DeviceStream *stream) {
    const DeviceBuffer *energy = argument;
    return device_buffer_clear(energy, 0, energy->size, stream);
}

// The work that needs no sort is listed last, so that it holds nothing up where it has no stream of its own.
static Status add_evaluation(Stepper *stepper, Chain *trunk, Chain *beside) {
    TRY(runtime_add_stages(stepper->runtime, trunk));
    if (stepper->runtime->evaluation.energy)
        TRY(chain_call(beside, clear_energy, &stepper->openmm.energy));
    TRY(runtime_add_unsorted(stepper->runtime, beside));
    trunk->joins = true;
    return STATUS_OK;
}

static Status add_stage(Writing *writing, const StepStage *stage, Chain *trunk, Chain *beside) {
    Stepper *stepper = writing->stepper;
    Chain *chain = writing->evaluates && stage->place == STEP_BESIDE ? beside : trunk;
    chain->kind = stage->request.update        ? STAGE_UPDATE
                  : stage->action == STEP_CALL ? STAGE_BONDED
                                               : STAGE_COPIES;
    switch (stage->action) {
    case STEP_EVALUATE:
        return add_evaluation(stepper, trunk, beside);
    case STEP_CALL:
        return chain_call_with(chain, call_openmm, stage, sizeof *stage);
    case STEP_SUM_MOMENTUM:
        return stepper_add_momentum(stepper, update_updater(stage->request.update)->total_mass, chain);
    case STEP_UPDATE: {
        const unsigned sources = writing->sources;
        writing->sources = 0;
        return update_add(&stage->request, sources, chain);
    }
    case STEP_SUM_UPDATE:
        return stepper_add_sum(stepper, &update_updater(stage->request.update)->partial_sums, stage->scalar,
                               chain);
    case STEP_SUM_ENERGY:
        if (writing->evaluates)
            TRY(runtime_add_export(stepper->runtime, chain));
        return stepper_add_energy_sum(stepper, stage->scalar, chain);
    default:
        return stepper_add_send(stepper, chain);
    }
}

static Status write_stages(void *argument, Chain *trunk) {
    Writing *writing = argument;
    Chain beside = chain_branch(trunk, TRACK_EARLY, STAGE_COPIES);
    for (int i = 0; i < writing->step->count; i++)
        if (writing->step->stages[i].place != STEP_AHEAD)
            TRY(add_stage(writing, &writing->step->stages[i], trunk, &beside));
    return STATUS_OK;
}

static bool has_action(const Step *step, StepAction action) {
    for (int i = 0; i < step->count; i++)
        if (step->stages[i].action == action)
            return true;
    return false;
}

static unsigned sources_of_forces(const Runtime *runtime, const Step *step) {
    const bool fills_openmm =
        has_action(step, STEP_CALL) || (runtime_has_task(runtime, false) && runtime->unsorted_sums.size == 0);
    return TAKES_FORCES | (runtime_has_task(runtime, true) ? FROM_SORTED : 0) |
           (fills_openmm ? FROM_OPENMM : 0);
}

Status step_run(Stepper *stepper, const Step *step) {
    if (step->count > MOST_STEP_STAGES)
        return status_fail(STATUS_LIMIT, "a step may have %d stages", MOST_STEP_STAGES);
    Runtime *runtime = stepper->runtime;
    Writing writing = {stepper, step, has_action(step, STEP_EVALUATE), 0};
    if (writing.evaluates && runtime->evaluation.forces)
        writing.sources = sources_of_forces(runtime, step);

    const DeviceBuffer *forces = &stepper->openmm.forces;
    const bool takes_openmm_forces = writing.sources & FROM_OPENMM;
    if (takes_openmm_forces && !stepper->forces_are_clear)
        TRY(device_buffer_clear(forces, 0, forces->size, stepper->config.stream));
    if (takes_openmm_forces || has_action(step, STEP_CALL))
        stepper->forces_are_clear = false;
    for (int i = 0; i < step->count; i++)
        if (step->stages[i].place == STEP_AHEAD)
            TRY(call_openmm(&step->stages[i], stepper->config.stream));

    const Bytes key = {step->stages, (size_t)step->count * sizeof *step->stages};
    TRY((writing.evaluates ? runtime_run_step : runtime_run_alone)(runtime, key, write_stages, &writing));
    stepper->forces_are_clear |= takes_openmm_forces;
    return STATUS_OK;
}
