#include "engine/schedule.h"

#include <string.h>

Status schedule_initialize(Schedule *schedule, const Target *target) {
    schedule->target = target;
    // The mesh is a chain of short kernels, which must not queue behind the long pair kernel.
    TRY(device_stream_create(target->context, DEVICE_PRIORITY_HIGH, &schedule->mesh_stream));
    if (target->tuning.streams == 2 || target->tuning.graphs) {
        TRY(device_stream_create(target->context, DEVICE_PRIORITY_NORMAL, &schedule->pair_stream));
        TRY(device_stream_create(target->context, DEVICE_PRIORITY_HIGH, &schedule->perturbed_stream));
    }
    TRY(device_event_create(target->context, false, &schedule->derivatives_read));
    TRY(device_event_create(target->context, false, &schedule->host_ready));
    TRY(device_event_create(target->context, false, &schedule->sorted));
    TRY(device_event_create(target->context, false, &schedule->branch_done));
    return device_event_create(target->context, false, &schedule->done);
}

void schedule_release(Schedule *schedule) {
    schedule_forget_graphs(schedule);
    for (int i = 0; i < MAX_MARKS; i++)
        device_event_destroy(schedule->marks[i]);
    device_event_destroy(schedule->host_ready);
    device_event_destroy(schedule->sorted);
    device_event_destroy(schedule->branch_done);
    device_event_destroy(schedule->done);
    device_event_destroy(schedule->derivatives_read);
    device_stream_destroy(schedule->perturbed_stream);
    device_stream_destroy(schedule->mesh_stream);
    device_stream_destroy(schedule->pair_stream);
    *schedule = (Schedule){0};
}

void schedule_forget_graphs(Schedule *schedule) {
    for (int kind = 0; kind < REQUEST_KINDS; kind++) {
        device_graph_destroy(schedule->graphs[kind]);
        schedule->graphs[kind] = NULL;
    }
}

Status schedule_synchronize(Schedule *schedule) {
    DeviceStream *const streams[] = {schedule->target->stream, schedule->mesh_stream, schedule->pair_stream,
                                     schedule->perturbed_stream};
    for (int i = 0; i < 4; i++)
        if (streams[i])
            TRY(device_stream_synchronize(streams[i]));
    return STATUS_OK;
}

Status schedule_set_timed(Schedule *schedule, bool is_timed) {
    TRY(schedule_synchronize(schedule)); // the evaluations move to another stream
    for (int i = 0; i < MAX_MARKS && is_timed; i++)
        if (!schedule->marks[i])
            TRY(device_event_create(schedule->target->context, true, &schedule->marks[i]));
    if (is_timed) {
        schedule->timed_evaluations = 0;
        memset(schedule->total_microseconds, 0, sizeof schedule->total_microseconds);
    }
    schedule->is_timed = is_timed;
    return STATUS_OK;
}

// Ends a timed stage.
static Status mark(Schedule *schedule, Stage stage) {
    if (!schedule->is_timed)
        return STATUS_OK;
    schedule->marked_stages[schedule->mark_count] = stage;
    return device_event_record(schedule->marks[schedule->mark_count++], schedule->mesh_stream);
}

static Status add_times(Schedule *schedule) {
    for (int i = 1; i < schedule->mark_count; i++) {
        double microseconds = 0;
        TRY(device_event_elapsed(schedule->marks[i - 1], schedule->marks[i], &microseconds));
        if (schedule->marked_stages[i] < STAGE_COUNT)
            schedule->total_microseconds[schedule->marked_stages[i]] += microseconds;
    }
    schedule->timed_evaluations++;
    return STATUS_OK;
}

static Status order(DeviceStream *earlier, DeviceEvent *event, DeviceStream *later) {
    if (device_stream_native(earlier) == device_stream_native(later))
        return STATUS_OK;
    TRY(device_event_record(event, earlier));
    return device_stream_wait(later, event);
}

static DeviceStream *first_stream(const Schedule *schedule) {
    return schedule->is_timed || schedule->target->tuning.streams == 2 ? schedule->mesh_stream
                                                                       : schedule->target->stream;
}

Status schedule_open_early(Schedule *schedule, DeviceStream **stream) {
    *stream = first_stream(schedule);
    return schedule->is_reading_derivatives ? device_stream_wait(*stream, schedule->derivatives_read)
                                            : STATUS_OK;
}

Status schedule_open(Schedule *schedule, DeviceStream **stream) {
    *stream = first_stream(schedule);
    return order(schedule->target->stream, schedule->host_ready, *stream);
}

typedef struct Job {
    Schedule *schedule;
    const Parts *parts;
    const Request *request;
    DeviceStream *sort_stream, *pair_stream, *perturbed_stream;
} Job;

static Status probe_for_derivatives(const Job *job, SourceKind kind) {
    const Perturbed *perturbed = &job->parts->perturbed;
    const DeviceBuffer *members = &perturbed->data.members;
    if (perturbed->potentials.size == 0)
        return STATUS_OK;
    return parts_probe(job->parts, kind, job->schedule->mesh_stream,
                       (ProbeAtoms){members, &perturbed->potentials, (int)(kind * members->size)});
}

static Status enqueue_reciprocal(const Job *job) {
    Schedule *schedule = job->schedule;
    if (job->parts->ewald) {
        TRY(ewald_evaluate(job->parts->ewald, schedule->mesh_stream, job->request, (Strain){0}));
        TRY(probe_for_derivatives(job, SOURCE_CHARGE));
        TRY(mark(schedule, STAGE_TRANSFORM));
    }
    for (int i = 0; i < job->parts->mesh_count; i++) {
        const Mesh *mesh = job->parts->meshes[i];
        TRY(mesh_spread(mesh));
        TRY(mark(schedule, STAGE_SPREAD));
        TRY(mesh_solve(mesh, job->request->energy));
        TRY(mark(schedule, STAGE_TRANSFORM));
        if (job->request->forces)
            TRY(mesh_gather(mesh));
        TRY(probe_for_derivatives(job, (SourceKind)i));
        TRY(mark(schedule, STAGE_GATHER));
    }
    return STATUS_OK;
}

static bool has_reciprocal(const Job *job) {
    return job->request->reciprocal && (job->parts->ewald || job->parts->mesh_count > 0);
}

static Status enqueue(void *argument) {
    const Job *job = argument;
    Schedule *schedule = job->schedule;
    const bool sorts_with_mesh = job->sort_stream == schedule->mesh_stream;
    TRY(mark(schedule, STAGE_COUNT));
    TRY(atoms_import(&job->parts->atoms, job->sort_stream));
    TRY(mark(schedule, STAGE_COPIES));
    TRY(atoms_sort(&job->parts->atoms, job->sort_stream));
    TRY(mark(schedule, STAGE_SORT));
    if (sorts_with_mesh || has_reciprocal(job))
        TRY(order(job->sort_stream, schedule->sorted,
                  sorts_with_mesh ? job->pair_stream : schedule->mesh_stream));
    const bool is_perturbed = perturbed_has_work(&job->parts->perturbed, job->request);
    const bool branches = is_perturbed && job->perturbed_stream != job->pair_stream;
    if (branches)
        TRY(device_stream_wait(job->perturbed_stream, schedule->sorted));
    if (has_reciprocal(job))
        TRY(enqueue_reciprocal(job));
    if (is_perturbed) {
        TRY(perturbed_evaluate(&job->parts->perturbed, job->perturbed_stream, job->request));
        TRY(mark(schedule, STAGE_PAIRS));
    }
    TRY(pairs_search(&job->parts->pairs, job->pair_stream, job->request));
    TRY(mark(schedule, STAGE_SEARCH));
    if (job->request->direct)
        TRY(pairs_evaluate(&job->parts->pairs, job->pair_stream, job->request));
    TRY(mark(schedule, STAGE_PAIRS));
    if (branches)
        TRY(order(job->perturbed_stream, schedule->branch_done, schedule->mesh_stream));
    return sorts_with_mesh ? order(job->pair_stream, schedule->branch_done, schedule->mesh_stream)
                           : STATUS_OK;
}

Status schedule_run(Schedule *schedule, const Parts *parts, const Request *request) {
    DeviceStream *first = first_stream(schedule);
    Job job = {
        schedule, parts, request, schedule->mesh_stream, schedule->pair_stream, schedule->perturbed_stream};
    schedule->mark_count = 0;
    schedule->unjoined = first;
    if (schedule->target->tuning.graphs && !schedule->is_timed) {
        DeviceGraph **graph =
            &schedule->graphs[request->forces | request->energy << 1 | request->direct << 2 |
                              request->reciprocal << 3 | perturbed_has_work(&parts->perturbed, request) << 4];
        if (!*graph)
            TRY(device_graph_capture(schedule->mesh_stream, enqueue, &job, graph));
        return device_graph_launch(*graph, first);
    }
    if (schedule->is_timed || first != schedule->mesh_stream)
        job.sort_stream = job.pair_stream = job.perturbed_stream = first;
    if (has_reciprocal(&job))
        schedule->unjoined = schedule->mesh_stream;
    return enqueue(&job);
}

static Status export_forces(Schedule *schedule, const Parts *parts, const DeviceBuffer *forces) {
    DeviceStream *host = schedule->target->stream;
    if (!schedule->is_timed) {
        TRY(order(schedule->unjoined, schedule->done, host));
        return atoms_export_forces(&parts->atoms, host, forces);
    }
    TRY(order(host, schedule->host_ready, schedule->mesh_stream));
    TRY(mark(schedule, STAGE_COUNT));
    TRY(atoms_export_forces(&parts->atoms, schedule->mesh_stream, forces));
    TRY(mark(schedule, STAGE_COPIES));
    return add_times(schedule);
}

Status schedule_close(Schedule *schedule, const Parts *parts, const Request *request,
                      const EngineBuffers *buffers) {
    DeviceStream *host = schedule->target->stream;
    TRY(export_forces(schedule, parts, &buffers->forces));
    if (parts->perturbed.gradient.size == 0)
        return STATUS_OK;
    TRY(perturbed_export_derivatives(&parts->perturbed, host, request, &buffers->derivatives,
                                     buffers->derivative_columns));
    schedule->is_reading_derivatives = first_stream(schedule) != host;
    return schedule->is_reading_derivatives ? device_event_record(schedule->derivatives_read, host)
                                            : STATUS_OK;
}
