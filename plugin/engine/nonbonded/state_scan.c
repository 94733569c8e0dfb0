#include "nonbonded/state_scan.h"

#include "model/state_energies.h"

#include <string.h>

enum { MOST_ROWS = 20000000 };

typedef struct Job {
    StateScan *scan;
    const Parts *parts;
    Model *model;
    Chain *now;
    const Request *request;
    StateEnergies sums;
} Job;

static size_t scalar_count(const Mirror *mirror) {
    return mirror->device.size * (size_t)mirror->device.type.width;
}

static Status resize(const Job *job, Mirror *mirror, DeviceType type, size_t size) {
    Owner *owner = job->parts->particles.owner;
    if (!mirror->device.context)
        TRY(own_buffer(owner, job->now->config, type, 0, &mirror->device));
    TRY(device_buffer_reallocate(&mirror->device, size, NULL));
    if (mirror->host.bytes >= scalar_count(mirror) * sizeof(double))
        return STATUS_OK;
    return own_pinned(owner, job->now->config, mirror->device.capacity * (size_t)type.width * sizeof(double),
                      &mirror->host);
}

static DeviceCopy copy_of(const Job *job, const Mirror *mirror) {
    return (DeviceCopy){.stream = job->now->stream,
                        .type = mirror->device.type,
                        .count = mirror->device.size,
                        .asynchronous = true};
}

static Status send(const Job *job, const Mirror *mirror) {
    if (mirror->device.type.scalar == DEVICE_FLOAT)
        narrow_in_place(mirror->host.data, scalar_count(mirror));
    return device_copy_to(&mirror->device, mirror->host.data, copy_of(job, mirror));
}

static void fill_state(void *argument, int state) {
    const Job *job = argument;
    const size_t count = (size_t)perturbed_state_rows(job->model);
    double(*rows)[4] = (double(*)[4])job->scan->rows.host.data + (size_t)state * count;
    if (state > 0)
        memcpy(rows, rows - count, count * sizeof *rows);
    perturbed_fill_state(job->model, job->request, state > 0, rows);
}

static size_t width_of(const Job *job) {
    return (size_t)job->model->perturbation.particle_count;
}

static size_t value_count(const Job *job, SourceKind kind) {
    const size_t trials = (size_t)job->sums.trials[kind].count;
    return trials > 0 ? (2 * trials + 1) * width_of(job) : 0;
}

static size_t first_source(const Job *job, SourceKind kind) {
    return kind == SOURCE_CHARGE ? 0 : value_count(job, SOURCE_CHARGE);
}

static size_t first_potential(const Job *job, SourceKind kind) {
    return first_source(job, kind) + (size_t)job->sums.trials[kind].count * width_of(job);
}

static Status start_direct_space(const Job *job) {
    StateScan *scan = job->scan;
    const Perturbed *perturbed = &job->parts->perturbed;
    const int states = job->sums.state_count + 1;
    TRY(resize(job, &scan->energies, config_mixed(job->now->config),
               perturbed_state_energies_size(perturbed, states)));
    TRY(send(job, &scan->rows));
    return perturbed_state_energies(perturbed, job->now, job->request, states, &scan->rows.device,
                                    &scan->energies.device);
}

static Status start_potentials(const Job *job, SourceKind kind) {
    const int trials = job->sums.trials[kind].count, width = (int)width_of(job);
    const DeviceBuffer *perturbed_atoms = &job->parts->perturbed.data.perturbed_atoms,
                       *values = &job->scan->values.device;
    for (int row = 0; trials > 0 && row <= trials; row++) {
        if (row > 0)
            TRY(reciprocal_solve_probes(
                &job->parts->reciprocal, kind, job->now,
                (ProbeAtoms){perturbed_atoms, values, (int)first_source(job, kind) + (row - 1) * width}));
        TRY(reciprocal_probe(
            &job->parts->reciprocal, kind, job->now,
            (ProbeAtoms){perturbed_atoms, values, (int)first_potential(job, kind) + row * width}));
    }
    return STATUS_OK;
}

static Status start_reciprocal_space(const Job *job) {
    Mirror *values = &job->scan->values;
    TRY(resize(job, values, config_real(job->now->config, 1),
               value_count(job, SOURCE_CHARGE) + value_count(job, SOURCE_DISPERSION)));
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++)
        if (job->sums.trials[kind].count > 0)
            memcpy((double *)values->host.data + first_source(job, kind), job->sums.trials[kind].sources,
                   (first_potential(job, kind) - first_source(job, kind)) * sizeof(double));
    TRY(send(job, values));
    TRY(start_potentials(job, SOURCE_CHARGE));
    return start_potentials(job, SOURCE_DISPERSION);
}

static Status collect(Job *job) {
    const Mirror *energies = &job->scan->energies, *values = &job->scan->values;
    const Mirror *both[] = {energies, values};
    for (int i = 0; i < 2; i++)
        TRY(device_copy_from(&both[i]->device, both[i]->host.data, copy_of(job, both[i])));
    TRY(device_stream_synchronize(job->now->stream));
    for (int i = 0; i < 2; i++)
        if (both[i]->device.type.scalar == DEVICE_FLOAT)
            widen_in_place(both[i]->host.data, scalar_count(both[i]));
    const double *partial = energies->host.data;
    for (size_t next = 0; next < energies->device.size;)
        for (int state = 0; state <= job->sums.state_count; state++)
            job->sums.energies[state] += partial[next++];
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++) {
        const Trials *trials = &job->sums.trials[kind];
        if (trials->count > 0)
            memcpy(trials->potentials, (const double *)values->host.data + first_potential(job, kind),
                   (size_t)(trials->count + 1) * width_of(job) * sizeof(double));
    }
    return STATUS_OK;
}

static Status run(Job *job, const double *states, int state_count, double *differences) {
    const size_t rows = ((size_t)state_count + 1) * (size_t)perturbed_state_rows(job->model);
    if (rows > MOST_ROWS)
        return status_fail(STATUS_LIMIT,
                           "%d states are too many for one call: with this many perturbed particles and "
                           "exceptions, the limit is %d",
                           state_count, MOST_ROWS / perturbed_state_rows(job->model) - 1);
    TRY(resize(job, &job->scan->rows, config_real(job->now->config, 4), rows));
    TRY(state_energies_begin(&job->sums, job->model, job->request, states, state_count, fill_state, job));
    TRY(start_direct_space(job));
    TRY(start_reciprocal_space(job));
    TRY(collect(job));
    state_energies_finish(&job->sums, job->model, differences);
    return STATUS_OK;
}

Status state_scan_run(StateScan *scan, const Parts *parts, const Request *request, const double *states,
                      int state_count, double *differences) {
    const Runtime *runtime = parts->particles.runtime;
    Chain now = chain_now(&runtime->config, runtime->schedule.own[TRACK_URGENT]);
    Job job = {
        .scan = scan, .parts = parts, .model = parts->particles.model, .now = &now, .request = request};
    const Status status = run(&job, states, state_count, differences);
    owner_release(&job.sums.owner);
    return status;
}
