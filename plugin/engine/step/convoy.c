#include "step/convoy.h"

#include "kernel/joint_stages.h"
#include "runtime/module.h"

static const KernelConfig *config_of(const StepQueue *queue) {
    return &queue->stepper->config;
}

void convoy_enter(StepQueue *queue) {
    queue->is_in_convoy = true;
}

Status convoy_leave(StepQueue *queue) {
    queue->is_in_convoy = false;
    return device_run_deferred(config_of(queue)->context);
}

static bool travel_alike(const StepQueue *a, const StepQueue *b) {
    if (a->count != b->count || a->count == 0 || a->shape == 0)
        return false;
    for (int size = 0; size < PLAN_SIZES; size++)
        if (a->count & 1 << size && plan_shape(a->plans[size]) != plan_shape(b->plans[size]))
            return false;
    return true;
}

// Moves those that can go with the first to the front, and counts them with it.
static int gather(StepQueue **queues, int count) {
    int gathered = 1;
    for (int i = 1; i < count && gathered < MOST_JOINT_LAUNCHES; i++)
        if (travel_alike(queues[0], queues[i])) {
            StepQueue *const found = queues[i];
            for (int place = i; place > gathered; place--)
                queues[place] = queues[place - 1];
            queues[gathered++] = found;
        }
    return gathered;
}

// Orders the leader's stream after all that the queue's Context has done.
static Status follow(StepQueue *queue, const StepQueue *leader) {
    if (queue->leader == leader)
        return STATUS_OK;
    TRY(step_queue_catch_up(queue));
    if (queue == leader)
        return STATUS_OK;
    TRY(device_event_record(queue->progress, config_of(queue)->stream));
    TRY(device_stream_wait(config_of(leader)->stream, queue->progress));
    queue->leader = leader;
    return STATUS_OK;
}

typedef struct Joint {
    const StageList *lists[MOST_JOINT_LAUNCHES];
    int count;
} Joint;

static Status write_joint_stages(void *argument, Chain *trunk) {
    const Joint *joint = argument;
    return chain_join_lists(trunk, joint->lists, joint->count);
}

static Status play_jointly(StepQueue *const *queues, int count, int size) {
    Schedule *schedule = &queues[0]->stepper->runtime->schedule;
    Joint joint = {.count = count};
    long long serials[MOST_JOINT_LAUNCHES];
    for (int i = 0; i < count; i++) {
        joint.lists[i] = plan_stages(queues[i]->plans[size]);
        serials[i] = plan_serial(queues[i]->plans[size]);
    }
    Plan *plan = NULL;
    const PlanKey key = {.step = {serials, (size_t)count * sizeof *serials}};
    TRY(schedule_add_plan(schedule, key, write_joint_stages, &joint, &plan));
    return schedule_play_steps(schedule, plan);
}

// As a lone simulation on a shared device does, it waits for its steps before it launches more.
static Status launch_jointly(StepQueue *const *queues, int count, int steps) {
    const StepQueue *leader = queues[0];
    for (int i = 0; i < count; i++)
        TRY(follow(queues[i], leader));
    TRY(device_stream_synchronize(config_of(leader)->stream));
    for (int size = PLAN_SIZES - 1; size >= 0; size--)
        if (steps & 1 << size)
            TRY(play_jointly(queues, count, size));
    return device_event_record(leader->progress, config_of(leader)->stream);
}

static Status launch_group(StepQueue *const *queues, int count) {
    if (count == 1)
        return queues[0]->count > 0 ? step_queue_launch(queues[0]) : STATUS_OK;
    const int steps = queues[0]->count;
    for (int i = 0; i < count; i++) {
        queues[i]->count = 0;
        device_defer(config_of(queues[i])->context, NULL, NULL);
    }
    const Status status = launch_jointly(queues, count, steps);
    for (int i = 0; i < count; i++)
        step_queue_defer(queues[i]);
    TRY(status);
    for (int i = 0; i < count; i++)
        TRY(runtime_poll(queues[i]->stepper->runtime));
    return STATUS_OK;
}

Status convoy_launch(StepQueue **queues, int count) {
    for (int first = 0, gathered = 0; first < count; first += gathered) {
        gathered = gather(queues + first, count - first);
        TRY(launch_group(queues + first, gathered));
    }
    return STATUS_OK;
}
