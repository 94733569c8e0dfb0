#include "engine/scanner.h"

#include "base/memory.h"
#include "model/scan.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 100000000 };

typedef struct Job {
    Scanner *scanner;
    const Parts *parts;
    Model *model;
    DeviceStream *stream;
    const Request *request;
    Scan scan;
    double (*rows)[4];
    double *values;   // for each kind of source, its trials' sources and then all its potentials
    double *energies; // partial ones
} Job;

void scanner_release(Scanner *scanner) {
    device_buffer_free(&scanner->rows);
    device_buffer_free(&scanner->energies);
    device_buffer_free(&scanner->values);
}

static void fill_state(void *argument, int state) {
    const Job *job = argument;
    perturbed_fill_state(job->model, job->request,
                         job->rows + (size_t)state * (size_t)perturbed_state_rows(job->model));
}

static Status resize(const Job *job, DeviceBuffer *buffer, DeviceType type, size_t size) {
    if (!buffer->context)
        *buffer = (DeviceBuffer){.context = job->parts->atoms.target->context, .type = type};
    return device_buffer_reallocate(buffer, size, NULL);
}

static size_t width_of(const Job *job) {
    return (size_t)job->model->perturbation.particle_count;
}

static size_t value_count(const Job *job, SourceKind kind) {
    const size_t trials = (size_t)job->scan.trials[kind].count;
    return trials > 0 ? (2 * trials + 1) * width_of(job) : 0;
}

static size_t first_source(const Job *job, SourceKind kind) {
    return kind == SOURCE_CHARGE ? 0 : value_count(job, SOURCE_CHARGE);
}

static size_t first_potential(const Job *job, SourceKind kind) {
    return first_source(job, kind) + (size_t)job->scan.trials[kind].count * width_of(job);
}

static Status upload(Job *job) {
    const Target *target = job->parts->atoms.target;
    Scanner *scanner = job->scanner;
    const int states = job->scan.state_count + 1;
    const size_t values = value_count(job, SOURCE_CHARGE) + value_count(job, SOURCE_DISPERSION);
    TRY(resize(job, &scanner->rows, target_real(target, 4),
               (size_t)states * (size_t)perturbed_state_rows(job->model)));
    TRY(resize(job, &scanner->energies, target_wide(target),
               perturbed_scan_size(&job->parts->perturbed, states)));
    TRY(resize(job, &scanner->values, target_real(target, 1), values));
    TRY(ALLOCATE(job->values, values));
    TRY(ALLOCATE(job->energies, scanner->energies.size));
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++)
        if (job->scan.trials[kind].count > 0)
            memcpy(job->values + first_source(job, kind), job->scan.trials[kind].sources,
                   (first_potential(job, kind) - first_source(job, kind)) * sizeof(double));
    TRY(target_upload_reals(target, &scanner->rows, *job->rows));
    return target_upload_reals(target, &scanner->values, job->values);
}

static Status find_potentials(const Job *job, SourceKind kind) {
    const int trials = job->scan.trials[kind].count, width = (int)width_of(job);
    const DeviceBuffer *members = &job->parts->perturbed.data.members, *values = &job->scanner->values;
    for (int row = 0; trials > 0 && row <= trials; row++) {
        if (row > 0)
            TRY(parts_solve_spots(
                job->parts, kind, job->stream,
                (Spots){members, values, (int)first_source(job, kind) + (row - 1) * width}));
        TRY(parts_probe(job->parts, kind, job->stream,
                        (Spots){members, values, (int)first_potential(job, kind) + row * width}));
    }
    return STATUS_OK;
}

static Status download(Job *job) {
    const int states = job->scan.state_count + 1;
    TRY(download_reals(&job->scanner->energies, job->stream, job->energies));
    TRY(download_reals(&job->scanner->values, job->stream, job->values));
    for (size_t i = 0; i < job->scanner->energies.size; i++)
        job->scan.energies[i % (size_t)states] += job->energies[i];
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++) {
        const Trials *trials = &job->scan.trials[kind];
        if (trials->count > 0)
            memcpy(trials->potentials, job->values + first_potential(job, kind),
                   (size_t)(trials->count + 1) * width_of(job) * sizeof(double));
    }
    return STATUS_OK;
}

static Status run(Job *job, const double *states, int state_count, double *differences) {
    const size_t rows = ((size_t)state_count + 1) * (size_t)perturbed_state_rows(job->model);
    if (rows > MOST_ROWS)
        return status_fail(STATUS_LIMIT, "%d states of %d perturbed particles are too many for one call",
                           state_count, job->model->perturbation.particle_count);
    TRY(ALLOCATE(job->rows, rows));
    TRY(scan_begin(&job->scan, job->model, job->request, states, state_count, fill_state, job));
    TRY(upload(job));
    TRY(find_potentials(job, SOURCE_CHARGE));
    TRY(find_potentials(job, SOURCE_DISPERSION));
    TRY(perturbed_scan(&job->parts->perturbed, job->stream, job->request, state_count + 1,
                       &job->scanner->rows, &job->scanner->energies));
    TRY(download(job));
    scan_finish(&job->scan, job->model, differences);
    return STATUS_OK;
}

Status scanner_run(Scanner *scanner, const Parts *parts, Model *model, DeviceStream *stream,
                   const Request *request, const double *states, int state_count, double *differences) {
    Job job = {.scanner = scanner, .parts = parts, .model = model, .stream = stream, .request = request};
    const Status status = run(&job, states, state_count, differences);
    scan_free(&job.scan);
    free(job.rows);
    free(job.values);
    free(job.energies);
    return status;
}
