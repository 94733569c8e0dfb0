#include "step/step.h"

#include "runtime/module.h"

_Static_assert(sizeof(StepStage) == 6 * sizeof(int) + 9 * sizeof(void *),
               "a plan's key must have no padding");

void step_add(Step *step, StepStage stage) {
    if (step->count < MOST_STEP_STAGES)
        step->stages[step->count] = stage;
    step->count++;
}

void step_add_update(Step *step, UpdateRequest request, StepPlace place, int scalar) {
    const UpdateRequest named = {.update = request.update};
    const bool follows_update = step_has(step, STEP_UPDATE);
    if (request.flags & REMOVES_CM_MOTION)
        step_add(step,
                 (StepStage){STEP_SUM_MOMENTUM, follows_update ? place : STEP_BESIDE,
                             .request = {.update = request.update,
                                         .flags = step->count == 0 ? request.flags & FOLLOWS_ORDERS : 0}});
    step_add(step, (StepStage){STEP_UPDATE, place, .request = request});
    if (update_sums(request.update))
        step_add(step, (StepStage){STEP_SUM_UPDATE, place, scalar, .request = named});
}

bool step_has(const Step *step, StepAction action) {
    for (int i = 0; i < step->count && i < MOST_STEP_STAGES; i++)
        if (step->stages[i].action == action)
            return true;
    return false;
}

static bool has_loose_sites(const Step *step) {
    for (int i = 0; i < step->count; i++)
        if (step->stages[i].action == STEP_UPDATE)
            return update_updater(step->stages[i].request.update)->loose_sites.passed.size > 0;
    return false;
}

static unsigned sources_of_forces(const Runtime *runtime, const Step *step) {
    if (!runtime->evaluation.forces)
        return 0;
    if (runtime->evaluation.energy) // then they are exported
        return FROM_OPENMM | TAKES_FORCES;
    // The unsorted sums may end before the parents of a site.
    const bool fills_openmm = (has_loose_sites(step) && !runtime_has_task(runtime, true)) ||
                              step_has(step, STEP_CALL) ||
                              (runtime_has_task(runtime, false) && runtime->unsorted_sums.size == 0);
    return TAKES_FORCES | (runtime_has_task(runtime, true) ? FROM_SORTED : 0) |
           (fills_openmm ? FROM_OPENMM : 0);
}

// A step on its way into a plan.
typedef struct Writing {
    Stepper *stepper;
    const Step *step;
    unsigned sources; // of the forces that no update has taken yet, as flags for the next
    int next;         // the stage after the one that is being written, counted through all repeats
    bool has_evaluated;
    unsigned done_ahead; // what the latest update has done for later stages, as its flags
} Writing;

static int total_stages(const Step *step) {
    return step->count * (step->repeats > 1 ? step->repeats : 1);
}

// What an update can do for the stages between it and the next update. Nothing else moves the atoms within a
// plan. The first evaluation imports by itself, since parameters may have changed before the plan.
static unsigned work_ahead(const Writing *writing) {
    const Step *step = writing->step;
    const bool may_import = writing->has_evaluated && runtime_has_task(writing->stepper->runtime, true);
    unsigned flags = 0;
    for (int i = writing->next; i < total_stages(step); i++) {
        const StepAction action = step->stages[i % step->count].action;
        if (action == STEP_UPDATE || action == STEP_SUM_ENERGY)
            break;
        flags |= action == STEP_EVALUATE && may_import ? IMPORTS_ATOMS : 0;
        flags |= action == STEP_SUM_MOMENTUM ? SUMS_MOMENTUM : 0;
    }
    return flags;
}

static Status call_openmm(const void *argument, DeviceStream *stream) {
    const StepStage *stage = argument;
    return stage->terms.enqueue(stage->terms.argument, stage->force_groups, stream);
}

static Status clear_energy(const void *argument, DeviceStream *stream) {
    const DeviceBuffer *energy = argument;
    return device_buffer_clear(energy, 0, energy->size, stream);
}

// The work that needs no sort is listed last, so that it holds nothing up where it has no stream of its own.
static Status add_evaluation(Writing *writing, Chain *trunk, Chain *beside) {
    Stepper *stepper = writing->stepper;
    const Stage *before = trunk->list->last;
    *beside = chain_branch(trunk, TRACK_EARLY, STAGE_COPIES);
    TRY(runtime_add_stages(stepper->runtime, trunk, !(writing->done_ahead & IMPORTS_ATOMS)));
    if (trunk->list->last != (runtime_is_launched(stepper->runtime) ? trunk->last : before))
        writing->sources |= writing->sources & TAKES_FORCES ? READS_AHEAD : 0;
    // A graph whose first node is the clearing of the energy starts its sort late.
    if (stepper->runtime->evaluation.energy && !writing->has_evaluated)
        *beside = chain_branch(trunk, TRACK_EARLY, STAGE_COPIES);
    // A sequel starts sooner after kernels on its own stream.
    if (step_has(writing->step, STEP_SEQUEL) && !runtime_is_launched(stepper->runtime))
        beside->list = NULL;
    Chain *unsorted = beside->list ? beside : trunk;
    if (stepper->runtime->evaluation.energy && !writing->has_evaluated)
        TRY(chain_call(unsorted, clear_energy, &stepper->openmm.energy));
    TRY(runtime_add_unsorted(stepper->runtime, unsorted));
    trunk->joins = writing->has_evaluated = true;
    return STATUS_OK;
}

static Status add_stage(Writing *writing, const StepStage *stage, Chain *trunk, Chain *beside) {
    Stepper *stepper = writing->stepper;
    Chain *chain = beside->list && stage->place == STEP_BESIDE ? beside : trunk;
    chain->kind = stage->request.update        ? STAGE_UPDATE
                  : stage->action == STEP_CALL ? STAGE_BONDED
                                               : STAGE_COPIES;
    switch (stage->action) {
    case STEP_EVALUATE:
        writing->sources = sources_of_forces(stepper->runtime, writing->step);
        return add_evaluation(writing, trunk, beside);
    case STEP_CALL:
        return chain_call_with(chain, call_openmm, stage, sizeof *stage);
    case STEP_SUM_MOMENTUM:
        return writing->done_ahead & SUMS_MOMENTUM
                   ? STATUS_OK
                   : updater_add_momentum(update_updater(stage->request.update),
                                          stage->request.flags & FOLLOWS_ORDERS, chain);
    case STEP_UPDATE: {
        const unsigned sources = writing->sources;
        writing->sources = 0;
        writing->done_ahead = chain == trunk ? work_ahead(writing) : 0;
        return update_add(&stage->request, sources | writing->done_ahead, chain);
    }
    case STEP_SUM_UPDATE:
        return stepper_add_sum(stepper, &update_updater(stage->request.update)->partial_sums, stage->scalar,
                               chain);
    case STEP_SUM_ENERGY:
        if (step_has(writing->step, STEP_EVALUATE))
            TRY(runtime_add_export(stepper->runtime, chain));
        if (runtime_is_launched(stepper->runtime)) // so that the export has joined all others
            *beside = chain_branch(chain, TRACK_SIDE, STAGE_UPDATE);
        else
            beside->list = NULL;
        return stepper_add_energy_sum(stepper, stage->scalar, chain);
    case STEP_SEQUEL:
        TRY(runtime_add_export(stepper->runtime, chain));
        return stage->sequel.add ? stage->sequel.add(stage->sequel.argument, chain) : STATUS_OK;
    default:
        return stepper_add_send(stepper, chain);
    }
}

static Status write_stages(void *argument, Chain *trunk) {
    Writing *writing = argument;
    const Step *step = writing->step;
    Chain beside = {0};
    while (writing->next < total_stages(step))
        TRY(add_stage(writing, &step->stages[writing->next++ % step->count], trunk, &beside));
    return STATUS_OK;
}

static Bytes key_of(const Step *step) {
    return (Bytes){step, offsetof(Step, stages) + (size_t)step->count * sizeof *step->stages};
}

static Status check_length(const Step *step) {
    return step->count > MOST_STEP_STAGES
               ? status_fail(STATUS_LIMIT, "a step may have %d stages", MOST_STEP_STAGES)
               : STATUS_OK;
}

Status step_open(Stepper *stepper, const Step *step) {
    TRY(check_length(step));
    const DeviceBuffer *forces = &stepper->openmm.forces;
    const bool takes_openmm_forces = sources_of_forces(stepper->runtime, step) & FROM_OPENMM;
    if (takes_openmm_forces && !stepper->forces_are_clear)
        TRY(device_buffer_clear(forces, 0, forces->size, stepper->config.stream));
    if (takes_openmm_forces || step_has(step, STEP_CALL))
        stepper->forces_are_clear = false;
    return runtime_open_step(stepper->runtime);
}

Status step_plan(Stepper *stepper, const Step *step, Plan **plan) {
    Writing writing = {.stepper = stepper, .step = step};
    return runtime_plan_step(stepper->runtime, key_of(step), write_stages, &writing, plan);
}

Status step_close(Stepper *stepper, const Step *step) {
    if (step_has(step, STEP_UPDATE))
        stepper->forces_are_clear |= (sources_of_forces(stepper->runtime, step) & FROM_OPENMM) != 0;
    return runtime_close_step(stepper->runtime);
}

Status step_run(Stepper *stepper, const Step *step) {
    Runtime *runtime = stepper->runtime;
    TRY(device_run_deferred(stepper->config.context));
    if (!step_has(step, STEP_EVALUATE)) {
        TRY(check_length(step));
        stepper->forces_are_clear &= !step_has(step, STEP_CALL);
        Writing writing = {.stepper = stepper, .step = step};
        return runtime_run_alone(runtime, key_of(step), write_stages, &writing);
    }
    Plan *plan = NULL;
    TRY(step_open(stepper, step));
    TRY(step_plan(stepper, step, &plan));
    TRY(schedule_play_steps(&runtime->schedule, plan));
    TRY(step_close(stepper, step));
    if (runtime_is_launched(runtime) && step->repeats > 1)
        runtime->readback.evaluations += step->repeats - 1;
    return runtime->evaluation.energy ? STATUS_OK : runtime_poll(runtime);
}
