// Lays an evaluation's kernels on streams: side by side, replayed from a graph, or in series and timed.
#pragma once

#include "engine/engine.h"
#include "engine/parts.h"

enum { REQUEST_KINDS = 32, MAX_MARKS = 16 };

typedef struct Schedule {
    const Target *target;
    DeviceStream *mesh_stream, *pair_stream, *perturbed_stream;
    DeviceEvent *host_ready, *sorted, *branch_done, *done, *derivatives_read;
    bool is_reading_derivatives; // the host's stream may still be
    DeviceGraph *graphs[REQUEST_KINDS];
    DeviceStream *unjoined; // what the host's stream has yet to wait for

    bool is_timed;
    DeviceEvent *marks[MAX_MARKS];
    Stage marked_stages[MAX_MARKS];
    int mark_count;
    long long timed_evaluations;
    double total_microseconds[STAGE_COUNT];
} Schedule;

// `schedule` starts zeroed, and is released whether or not this succeeds.
Status schedule_initialize(Schedule *schedule, const Target *target);
void schedule_release(Schedule *schedule);

// Call when anything that a kernel is launched with has changed.
void schedule_forget_graphs(Schedule *schedule);

Status schedule_synchronize(Schedule *schedule);
Status schedule_set_timed(Schedule *schedule, bool is_timed);

// Gives a stream for new parameters. It follows the latest evaluation but, where it can, not the host's work
// since then, so that they arrive while the host program integrates.
Status schedule_open_early(Schedule *schedule, DeviceStream **stream);
// Gives the stream that the evaluation starts on, ordered after the host's.
Status schedule_open(Schedule *schedule, DeviceStream **stream);
Status schedule_run(Schedule *schedule, const Parts *parts, const Request *request);
// Adds the forces and derivatives to the host's, and orders the host's stream after the evaluation.
Status schedule_close(Schedule *schedule, const Parts *parts, const Request *request,
                      const EngineBuffers *buffers);
