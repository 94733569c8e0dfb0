#include "step/queue.h"

#include "base/memory.h"
#include "runtime/module.h"

#include <stdlib.h>

// After any other work the device may be idle. So the first step goes at once, and the batches then grow as
// fast as each can be gathered while the one before it runs.
enum { BATCH_GROWTH = 4 };

// CUDA has eight queues for all streams, and a plan that waits in one holds up all behind it. So simulations
// that share a device launch short plans, and each only when the one before has ended.
enum { LARGEST_SHARED_BATCH = 4 };

Status step_queue_catch_up(StepQueue *queue) {
    const StepQueue *leader = queue->leader;
    queue->leader = NULL;
    return leader ? device_stream_wait(queue->stepper->config.stream, leader->progress) : STATUS_OK;
}

static Status launch_steps(StepQueue *queue) {
    const int count = queue->count;
    queue->count = 0;
    TRY(step_queue_catch_up(queue));
    for (int size = PLAN_SIZES - 1; size >= 0; size--)
        if (count & 1 << size)
            TRY(schedule_play_steps(&queue->stepper->runtime->schedule, queue->plans[size]));
    return STATUS_OK;
}

static Status give_way(void *argument) {
    StepQueue *queue = argument;
    const Step opening = queue->opening;
    queue->opening.count = 0;
    queue->batch = 1;
    TRY(launch_steps(queue));
    return opening.count > 0 ? step_run(queue->stepper, &opening) : STATUS_OK;
}

void step_queue_defer(StepQueue *queue) {
    device_defer(queue->stepper->config.context, give_way, queue);
}

Status step_queue_create(Stepper *stepper, StepQueue **queue) {
    TRY(ALLOCATE(*queue, 1));
    **queue = (StepQueue){.stepper = stepper, .batch = 1};
    const Status status = device_event_create(stepper->config.context, false, &(*queue)->progress);
    if (status != STATUS_OK) {
        free(*queue);
        *queue = NULL;
    }
    return status;
}

void step_queue_destroy(StepQueue *queue) {
    if (!queue)
        return;
    (void)device_run_deferred(queue->stepper->config.context); // nothing can read the result
    device_event_destroy(queue->progress);
    free(queue);
}

// Not if the host wants a result, or has a part in each step.
static bool can_wait(const StepQueue *queue, const Step *step) {
    if (step->count + queue->opening.count > MOST_STEP_STAGES || step_has(step, STEP_SEND))
        return false;
    for (int i = 0; i < step->count; i++)
        if (step->stages[i].request.flags & (STOCK_NOISE | FROM_OPENMM))
            return false;
    return step_has(step, STEP_EVALUATE) || !queue->stepper->runtime->schedule.is_timed;
}

static void append(Step *to, const Step *from) {
    const bool evaluates = step_has(from, STEP_EVALUATE);
    for (int i = 0; i < from->count; i++) {
        StepStage stage = from->stages[i];
        stage.place = evaluates ? stage.place : STEP_IN_TURN;
        step_add(to, stage);
    }
}

// Plans are made now, while the modules are as this step finds them.
static Status count_step(StepQueue *queue, Step *step) {
    Plan *single = NULL;
    step->repeats = 1;
    TRY(step_plan(queue->stepper, step, &single));
    if (queue->count > 0 && single != queue->plans[0])
        TRY(device_run_deferred(queue->stepper->config.context));
    queue->plans[0] = single;
    queue->shape = plan_shape(single);
    for (int size = 1; size < PLAN_SIZES; size++)
        if ((step->repeats = 1 << size) == queue->count + 1)
            TRY(step_plan(queue->stepper, step, &queue->plans[size]));
    queue->count++;
    return STATUS_OK;
}

Status step_queue_launch(StepQueue *queue) {
    const KernelConfig *config = &queue->stepper->config;
    device_defer(config->context, NULL, NULL);
    const int largest = config->sharers > 0 ? LARGEST_SHARED_BATCH : LARGEST_BATCH;
    queue->batch = queue->batch * BATCH_GROWTH < largest ? queue->batch * BATCH_GROWTH : largest;
    if (config->sharers > 0)
        TRY(device_stream_synchronize(config->stream));
    TRY(launch_steps(queue));
    TRY(runtime_poll(queue->stepper->runtime));
    step_queue_defer(queue);
    return STATUS_OK;
}

Status step_queue_add(StepQueue *queue, const Step *step) {
    Stepper *stepper = queue->stepper;
    if (!can_wait(queue, step))
        return step_run(stepper, step);
    if (!step_has(step, STEP_EVALUATE)) {
        append(&queue->opening, step);
        step_queue_defer(queue);
        return STATUS_OK;
    }
    TRY(step_open(stepper, step));
    Step whole = queue->opening;
    queue->opening.count = 0;
    append(&whole, step);
    TRY(count_step(queue, &whole));
    step_queue_defer(queue);
    TRY(step_close(stepper, &whole));
    if (queue->count >= (queue->is_in_convoy ? 2 * LARGEST_BATCH - 1 : queue->batch))
        return step_queue_launch(queue);
    step_queue_defer(queue);
    return STATUS_OK;
}
