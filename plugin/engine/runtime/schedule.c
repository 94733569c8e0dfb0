#include "runtime/schedule.h"

#include "base/memory.h"
#include "kernel/joint_stages.h"

#include <stdlib.h>
#include <string.h>

// Past this, a new plan takes the place of the one that has gone unused for longest.
enum { MOST_PLANS = 512 };
enum { CAPTURE_TRIES = 3 };

struct Plan {
    Plan *next;
    Schedule *schedule;
    long long generation, serial;
    uint64_t shape;
    StageList stages;
    DeviceStream *streams[TRACK_COUNT];
    bool uses[TRACK_COUNT];
    bool ends_joined; // its last stages are on the trunk, and follow all others
    bool wants_graph; // until it has tried to get one
    DeviceGraph *graph;
    size_t task_bytes, step_bytes;
    char key[];
};

static bool has_stream_for_each_track(const KernelConfig *config) {
    return config->tuning.streams == 2 || config->tuning.graphs;
}

Status schedule_initialize(Schedule *schedule, const KernelConfig *config) {
    schedule->config = config;
    TRY(device_stream_create(config->context, DEVICE_PRIORITY_HIGH, &schedule->own[TRACK_URGENT]));
    if (has_stream_for_each_track(config)) {
        TRY(device_stream_create(config->context, DEVICE_PRIORITY_NORMAL, &schedule->own[TRACK_BULK]));
        TRY(device_stream_create(config->context, DEVICE_PRIORITY_HIGH, &schedule->own[TRACK_MESH]));
        TRY(device_stream_create(config->context, DEVICE_PRIORITY_HIGH, &schedule->own[TRACK_SIDE]));
        TRY(device_stream_create(config->context, DEVICE_PRIORITY_NORMAL, &schedule->own[TRACK_EARLY]));
    }
    TRY(device_event_create(config->context, false, &schedule->started));
    TRY(device_event_create(config->context, false, &schedule->rows_read));
    TRY(device_event_create(config->context, false, &schedule->openmm_ready));
    TRY(device_event_create(config->context, false, &schedule->branch_done));
    return device_event_create(config->context, false, &schedule->done);
}

static void destroy_plan(Plan *plan) {
    device_graph_destroy(plan->graph);
    stage_list_release(&plan->stages);
    free(plan);
}

// This one and all after it.
static void destroy_plans(Plan **link) {
    while (*link) {
        Plan *plan = *link;
        *link = plan->next;
        destroy_plan(plan);
    }
}

void schedule_release(Schedule *schedule) {
    if (schedule->config)
        (void)schedule_synchronize(schedule);
    destroy_plans(&schedule->plans);
    DeviceEvent *const events[] = {schedule->openmm_ready, schedule->branch_done, schedule->done,
                                   schedule->rows_read,    schedule->marks[0],    schedule->marks[1],
                                   schedule->started};
    for (size_t i = 0; i < sizeof events / sizeof(DeviceEvent *); i++)
        device_event_destroy(events[i]);
    for (Track track = 0; track < TRACK_COUNT; track++)
        device_stream_destroy(schedule->own[track]);
    *schedule = (Schedule){0};
}

Status schedule_synchronize(Schedule *schedule) {
    TRY(device_stream_synchronize(schedule->config->stream));
    for (Track track = 0; track < TRACK_COUNT; track++)
        if (schedule->own[track])
            TRY(device_stream_synchronize(schedule->own[track]));
    return STATUS_OK;
}

Status schedule_set_timed(Schedule *schedule, bool is_timed) {
    TRY(schedule_synchronize(schedule)); // the evaluations move to another stream
    for (int i = 0; i < 2 && is_timed; i++)
        if (!schedule->marks[i])
            TRY(device_event_create(schedule->config->context, true, &schedule->marks[i]));
    if (is_timed) {
        schedule->timed_evaluations = 0;
        memset(schedule->total_microseconds, 0, sizeof schedule->total_microseconds);
    }
    schedule->generation += is_timed != schedule->is_timed;
    schedule->is_timed = is_timed;
    return STATUS_OK;
}

static Status order(DeviceStream *earlier, DeviceEvent *event, DeviceStream *later) {
    if (earlier == later)
        return STATUS_OK;
    TRY(device_event_record(event, earlier));
    return device_stream_wait(later, event);
}

// OpenMM's stream needs no events, and a whole step has none of OpenMM's work to run beside.
static DeviceStream *first_stream(const Schedule *schedule, bool is_step) {
    const Tuning *tuning = &schedule->config->tuning;
    const bool is_beside_openmm =
        tuning->overlap && tuning->streams == 2 && !(is_step && tuning->graphs && !schedule->is_aside);
    return schedule->is_timed || is_beside_openmm ? schedule->own[TRACK_URGENT] : schedule->config->stream;
}

// So a step that changes nothing does not touch the device until its plan is played.
static DeviceStream *opening_stream(const Schedule *schedule) {
    return schedule->is_stepping ? schedule->config->stream : first_stream(schedule, false);
}

Status schedule_open_early(Schedule *schedule, DeviceStream **stream) {
    *stream = opening_stream(schedule);
    if (schedule->has_stepped)
        return order(schedule->config->stream, schedule->openmm_ready, *stream);
    return schedule->is_reading_rows ? device_stream_wait(*stream, schedule->rows_read) : STATUS_OK;
}

Status schedule_note_openmm_reads(Schedule *schedule) {
    DeviceStream *openmm = schedule->config->stream;
    schedule->is_reading_rows = opening_stream(schedule) != openmm;
    return schedule->is_reading_rows ? device_event_record(schedule->rows_read, openmm) : STATUS_OK;
}

Status schedule_open(Schedule *schedule, DeviceStream **stream) {
    *stream = opening_stream(schedule);
    schedule->is_reading_rows = false;
    schedule->has_stepped = schedule->is_stepping;
    return order(schedule->config->stream, schedule->openmm_ready, *stream);
}

// OpenMM's stream may be unable to time events, or to record a graph.
static DeviceStream *stream_of(const Schedule *schedule, Track track) {
    const KernelConfig *config = schedule->config;
    DeviceStream *urgent = schedule->own[TRACK_URGENT];
    if (schedule->is_timed)
        return urgent;
    if (!config->tuning.overlap)
        return config->tuning.graphs ? urgent : config->stream;
    if (!has_stream_for_each_track(config))
        return track == TRACK_URGENT ? urgent : config->stream;
    return track == TRACK_TRUNK ? urgent : schedule->own[track];
}

// A stage gets an event if another stream waits for it, or if it ends a timed kind.
static Status place_stages(Plan *plan) {
    const Schedule *schedule = plan->schedule;
    for (Track track = 0; track < TRACK_COUNT; track++)
        plan->streams[track] = stream_of(schedule, track);
    for (Stage *stage = plan->stages.first; stage; stage = stage->next) {
        Stage *before = stage->after;
        plan->uses[stage->track] = true;
        plan->ends_joined = stage->track == TRACK_TRUNK && (plan->ends_joined || stage->joins);
        if (before && !before->done && plan->streams[before->track] != plan->streams[stage->track])
            TRY(device_event_create(schedule->config->context, false, &before->done));
        if (schedule->is_timed && (!stage->next || stage->next->kind != stage->kind))
            TRY(device_event_create(schedule->config->context, true, &stage->done));
    }
    return STATUS_OK;
}

// `loose_ends` has each track's last stage, unless the trunk follows that already. A needless edge can make
// the driver move the trunk to another stream of a graph, where its kernel does not start early.
static Status join_tracks(const Plan *plan, Track first, const Stage **loose_ends) {
    for (Track track = first; track < TRACK_COUNT; loose_ends[track++] = NULL)
        if (loose_ends[track])
            TRY(order(plan->streams[track], plan->schedule->branch_done, plan->streams[TRACK_TRUNK]));
    return STATUS_OK;
}

static Status replay(void *argument) {
    const Plan *plan = argument;
    const Stage *loose_ends[TRACK_COUNT] = {0};
    if (plan->uses[TRACK_EARLY])
        TRY(order(plan->streams[TRACK_TRUNK], plan->schedule->started, plan->streams[TRACK_EARLY]));
    for (const Stage *stage = plan->stages.first; stage; stage = stage->next) {
        const Stage *before = stage->after;
        DeviceStream *stream = plan->streams[stage->track];
        if (stage->trails)
            TRY(device_stream_trail(stream));
        if (stage->joins)
            TRY(join_tracks(plan, TRACK_URGENT, loose_ends));
        else if (before && plan->streams[before->track] != stream)
            TRY(device_stream_wait(stream, before->done));
        if (stage->trails && before && loose_ends[before->track] == before)
            loose_ends[before->track] = NULL;
        TRY(stage_run(stage, stream));
        loose_ends[stage->track] = stage;
        if (stage->done)
            TRY(device_event_record(stage->done, stream));
    }
    return join_tracks(plan, TRACK_BULK, loose_ends);
}

// Another thread spoils a capture if it waits for the whole device meanwhile. Without a graph the plan is
// replayed, which reports a fault that lasts.
static Status capture(Plan *plan) {
    Status status = STATUS_DEVICE;
    plan->wants_graph = false;
    for (int tries = 0; tries < CAPTURE_TRIES && status == STATUS_DEVICE; tries++)
        status = device_graph_capture(plan->streams[TRACK_TRUNK], replay, plan, &plan->graph);
    return status == STATUS_DEVICE ? STATUS_OK : status;
}

static Status fill_plan(Plan *plan, StageWriter *write, void *argument) {
    const Schedule *schedule = plan->schedule;
    const Tuning *tuning = &schedule->config->tuning;
    const bool is_graph = tuning->graphs && !schedule->is_timed;
    plan->stages.has_line = is_graph && tuning->early_launch && tuning->overlap;
    Chain trunk = {.config = schedule->config, .list = &plan->stages, .track = TRACK_TRUNK};
    TRY(write(argument, &trunk));
    TRY(place_stages(plan));
    plan->wants_graph = is_graph;
    const KernelConfig *config = schedule->config;
    if (is_graph && config->sharers > 0 && device_info(config->context)->has_joint_launches &&
        plan->stages.rows.size == 0)
        TRY(stage_list_shape(&plan->stages, &plan->shape));
    // One that has a shape may never run by itself. A call must be recorded while its owner is as it is now.
    return is_graph && plan->shape == 0 ? capture(plan) : STATUS_OK;
}

static bool are_equal(const char *kept, size_t kept_size, Bytes given) {
    return kept_size == given.size && (given.size == 0 || memcmp(kept, given.data, given.size) == 0);
}

static Status make_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, Plan **made) {
    static _Atomic long long serials;
    Plan *plan = NULL;
    TRY(memory_allocate(&plan, 1, sizeof *plan + key.tasks.size + key.step.size));
    plan->schedule = schedule;
    plan->serial = serials++;
    plan->generation = schedule->generation;
    if ((plan->task_bytes = key.tasks.size) > 0)
        memcpy(plan->key, key.tasks.data, key.tasks.size);
    if ((plan->step_bytes = key.step.size) > 0)
        memcpy(plan->key + key.tasks.size, key.step.data, key.step.size);
    const Status status = fill_plan(plan, write, argument);
    if (status == STATUS_OK)
        *made = plan;
    else
        destroy_plan(plan);
    return status;
}

// Takes it out of the list; NULL if there is none.
static Plan *take_plan(Schedule *schedule, PlanKey key) {
    for (Plan **link = &schedule->plans, *plan = NULL; (plan = *link); link = &plan->next)
        if (plan->generation == schedule->generation && are_equal(plan->key, plan->task_bytes, key.tasks) &&
            are_equal(plan->key + plan->task_bytes, plan->step_bytes, key.step)) {
            *link = plan->next;
            return plan;
        }
    return NULL;
}

static Plan **first_to_go(Schedule *schedule, bool keeps_stale) {
    Plan **link = &schedule->plans;
    for (int count = 1;
         *link && (keeps_stale || (*link)->generation == schedule->generation) && count < MOST_PLANS; count++)
        link = &(*link)->next;
    return link;
}

// The deferred work may be of the plans that go, and may make others.
static Status make_room(Schedule *schedule, bool keeps_stale) {
    if (*first_to_go(schedule, keeps_stale))
        TRY(device_run_deferred(schedule->config->context));
    destroy_plans(first_to_go(schedule, keeps_stale));
    return STATUS_OK;
}

static Status find_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, bool keeps_stale,
                        Plan **plan) {
    if (!(*plan = take_plan(schedule, key))) {
        TRY(make_room(schedule, keeps_stale));
        TRY(make_plan(schedule, key, write, argument, plan));
    }
    (*plan)->next = schedule->plans;
    schedule->plans = *plan;
    return STATUS_OK;
}

Status schedule_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, Plan **plan) {
    return find_plan(schedule, key, write, argument, false, plan);
}

Status schedule_add_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, Plan **plan) {
    return find_plan(schedule, key, write, argument, true, plan);
}

const StageList *plan_stages(const Plan *plan) {
    return &plan->stages;
}

long long plan_serial(const Plan *plan) {
    return plan->serial;
}

uint64_t plan_shape(const Plan *plan) {
    return plan->shape;
}

static Status add_time(Schedule *schedule, StageKind kind, DeviceEvent *start, DeviceEvent *end) {
    double microseconds = 0;
    TRY(device_event_elapsed(start, end, &microseconds));
    schedule->total_microseconds[kind] += microseconds;
    return STATUS_OK;
}

static Status replay_timed(Schedule *schedule, Plan *plan) {
    DeviceEvent *start = schedule->marks[0];
    TRY(device_event_record(start, schedule->unjoined));
    TRY(replay(plan));
    for (const Stage *stage = plan->stages.first; stage; stage = stage->next)
        if (stage->done) {
            TRY(add_time(schedule, stage->kind, start, stage->done));
            start = stage->done;
        }
    return STATUS_OK;
}

static Status play(Schedule *schedule, Plan *plan, DeviceStream *first) {
    TRY(device_run_deferred(schedule->config->context));
    if (plan->wants_graph)
        TRY(capture(plan));
    schedule->unjoined = first;
    if (plan->graph)
        return device_graph_launch(plan->graph, first);
    schedule->unjoined = plan->streams[TRACK_TRUNK];
    TRY(order(first, schedule->openmm_ready, schedule->unjoined));
    if (plan->uses[TRACK_URGENT] && !plan->ends_joined)
        schedule->unjoined = plan->streams[TRACK_URGENT];
    return schedule->is_timed ? replay_timed(schedule, plan) : replay(plan);
}

Status schedule_run(Schedule *schedule, PlanKey key, StageWriter *write, void *argument) {
    Plan *plan = NULL;
    TRY(schedule_plan(schedule, key, write, argument, &plan));
    return play(schedule, plan, first_stream(schedule, false));
}

Status schedule_play_steps(Schedule *schedule, Plan *plan) {
    DeviceStream *first = first_stream(schedule, true);
    TRY(order(schedule->config->stream, schedule->openmm_ready, first));
    TRY(play(schedule, plan, first));
    return schedule->is_aside ? STATUS_OK : schedule_join(schedule);
}

Status schedule_join(Schedule *schedule) {
    DeviceStream *openmm = schedule->config->stream;
    TRY(order(schedule->unjoined, schedule->done, openmm));
    schedule->unjoined = openmm;
    return STATUS_OK;
}

Status schedule_close(Schedule *schedule, StageWriter *write, void *argument) {
    DeviceStream *openmm = schedule->config->stream;
    Chain now = chain_now(schedule->config, schedule->is_timed ? schedule->own[TRACK_URGENT] : openmm);
    if (!schedule->is_timed) {
        TRY(schedule_join(schedule));
        return write(argument, &now);
    }
    TRY(order(openmm, schedule->openmm_ready, now.stream));
    TRY(device_event_record(schedule->marks[0], now.stream));
    TRY(write(argument, &now));
    TRY(device_event_record(schedule->marks[1], now.stream));
    return add_time(schedule, STAGE_COPIES, schedule->marks[0], schedule->marks[1]);
}
