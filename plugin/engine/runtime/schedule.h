// Keeps a plan, a list of stages, for each kind of evaluation, and lays it on streams: side by side, replayed
// from a graph, or in series and timed.
#pragma once

#include "kernel/stages.h"

typedef struct Plan Plan;

typedef struct Schedule {
    const KernelConfig *config;
    DeviceStream *own[TRACK_COUNT]; // the urgent track always has one, which the trunk shares
    DeviceEvent *openmm_ready, *started, *branch_done, *done, *rows_read;
    bool is_reading_rows;          // OpenMM's stream may still be
    DeviceStream *unjoined;        // what OpenMM's stream has yet to wait for
    bool is_stepping, has_stepped; // whether the present and the latest evaluation are part of a whole step

    Plan *plans;          // the latest first
    long long generation; // plans of an earlier one are stale

    bool is_timed;
    DeviceEvent *marks[2]; // before the stages or the export, and after the export
    long long timed_evaluations;
    double total_microseconds[STAGE_COUNT];
    bool is_aside; // OpenMM's stream follows a step's plan only after schedule_join
} Schedule;

// `schedule` starts zeroed, and is released whether or not this succeeds.
Status schedule_initialize(Schedule *schedule, const KernelConfig *config);
void schedule_release(Schedule *schedule);

Status schedule_synchronize(Schedule *schedule);
Status schedule_set_timed(Schedule *schedule, bool is_timed);

// Gives a stream for new parameters. It follows the latest evaluation but, where it can, not OpenMM's work
// since then, so that they arrive while OpenMM integrates.
Status schedule_open_early(Schedule *schedule, DeviceStream **stream);
// Has that stream also follow what is on OpenMM's stream by now, because that reads parameters.
Status schedule_note_openmm_reads(Schedule *schedule);
// Gives the stream that the evaluation starts on, ordered after OpenMM's. For a whole step it is OpenMM's.
Status schedule_open(Schedule *schedule, DeviceStream **stream);

typedef struct Bytes {
    const void *data;
    size_t size;
} Bytes;

// All that tells two plans of one generation apart.
typedef struct PlanKey {
    Bytes tasks, step;
} PlanKey;

typedef Status StageWriter(void *argument, Chain *chain);

// Calls `write` unless there is a plan for this key. A later call may drop the plan, but it first runs the
// device's deferred work.
Status schedule_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, Plan **plan);
// The same, but it drops none of the latest plans, stale or not. So `write` may read those.
Status schedule_add_plan(Schedule *schedule, PlanKey key, StageWriter *write, void *argument, Plan **plan);

const StageList *plan_stages(const Plan *plan);
// No other plan in the process has had it.
long long plan_serial(const Plan *plan);
// As stage_list_shape gives it, but zero unless the device is shared and has joint launches.
uint64_t plan_shape(const Plan *plan);

// Finds the plan, and starts it on the open stream. While it is timed, this waits for the device.
Status schedule_run(Schedule *schedule, PlanKey key, StageWriter *write, void *argument);
// Runs a plan of whole steps in order with OpenMM's stream. It calls nothing of the modules'.
Status schedule_play_steps(Schedule *schedule, Plan *plan);
// Orders OpenMM's stream after the stages.
Status schedule_join(Schedule *schedule);
// The same, with a last piece of work that follows both.
Status schedule_close(Schedule *schedule, StageWriter *write, void *argument);
