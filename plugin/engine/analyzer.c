#include "engine/analyzer.h"

#include "base/memory.h"
#include "pairs/layout.h"

#include <stdlib.h>

enum { TOTALS = 256 * TALLY_PARTS, STRAIN_COUNT = 6 };

// In the order of a tally.
static const Strain STRAINS[STRAIN_COUNT] = {{1, 0, 0}, {1, 1, 1}, {1, 2, 2},
                                             {1, 0, 1}, {1, 1, 2}, {1, 2, 0}};

typedef struct Job {
    const Analyzer *analyzer;
    const Parts *parts;
    DeviceStream *stream;
    Request request;
} Job;

void analyzer_release(Analyzer *analyzer) {
    device_buffer_free(&analyzer->totals);
    device_buffer_free(&analyzer->forces);
}

Status analyzer_prepare(Analyzer *analyzer, Parts *parts) {
    const Target *target = parts->atoms.target;
    TRY(pairs_prepare_analysis(&parts->pairs));
    TRY(perturbed_prepare_analysis(&parts->perturbed));
    if (analyzer->forces.size > 0)
        return STATUS_OK;
    TRY(target_allocate(target, target_wide(target), TOTALS, &analyzer->totals));
    return target_allocate(target, (DeviceType){DEVICE_INT64, 1}, 3 * (size_t)parts->atoms.count,
                           &analyzer->forces);
}

// Adds partial sums, which take turns among `count` results, to those results.
static Status collect(const Job *job, const DeviceBuffer *partial, double *results, int count) {
    const DeviceBuffer *totals = &job->analyzer->totals;
    double host[TOTALS];
    TRY(device_buffer_clear(totals, 0, TOTALS, job->stream));
    TRY(atoms_export_energy(&job->parts->atoms, job->stream, partial, totals));
    TRY(download_reals(totals, job->stream, host));
    for (int i = 0; i < TOTALS; i++)
        results[i % count] += host[i];
    return STATUS_OK;
}

// Reciprocal space gives one number a pass: its energy along with the forces, or one component of its virial.
static Status add_reciprocal(const Job *job, Strain strain, double *coulomb, double *dispersion) {
    const Parts *parts = job->parts;
    Request request = job->request;
    request.forces = !strain.is_set;
    if (parts->ewald) {
        TRY(ewald_evaluate(parts->ewald, job->stream, &request, strain));
        TRY(collect(job, ewald_energies(parts->ewald), coulomb, 1));
    }
    for (int i = 0; i < parts->mesh_count; i++) {
        TRY(mesh_set_box(parts->meshes[i], job->stream, &request.box, strain));
        TRY(mesh_spread(parts->meshes[i]));
        TRY(mesh_solve(parts->meshes[i], true));
        if (request.forces)
            TRY(mesh_gather(parts->meshes[i]));
        TRY(collect(job, mesh_energies(parts->meshes[i]), i == 0 ? coulomb : dispersion, 1));
    }
    return STATUS_OK;
}

static Status read_forces(const Job *job, double *forces) {
    const DeviceBuffer *fixed = &job->analyzer->forces;
    const size_t count = (size_t)job->parts->atoms.count;
    TRY(atoms_export_forces(&job->parts->atoms, job->stream, fixed));
    int64_t *planes = NULL;
    TRY(ALLOCATE(planes, fixed->size));
    const Status status = device_copy_from(
        fixed, planes, (DeviceCopy){.stream = job->stream, .type = fixed->type, .count = fixed->size});
    for (size_t atom = 0; atom < count; atom++)
        for (size_t axis = 0; axis < 3; axis++)
            forces[3 * atom + axis] = (double)planes[axis * count + atom] * 0x1p-32;
    free(planes);
    return status;
}

Status analyzer_run(const Analyzer *analyzer, const Parts *parts, DeviceStream *stream,
                    const Request *request, double *forces, Analysis *analysis) {
    double tally[TALLY_PARTS] = {0}, *virial = tally + 2;
    const Job job = {analyzer, parts, stream, *request};
    TRY(device_buffer_clear(&analyzer->forces, 0, analyzer->forces.size, stream));
    TRY(atoms_import(&parts->atoms, stream));
    TRY(atoms_sort(&parts->atoms, stream));
    TRY(pairs_analyze(&parts->pairs, stream, request));
    TRY(collect(&job, &parts->pairs.analysis.energies, tally, TALLY_PARTS));
    if (parts->perturbed.analysis.energies.size > 0) {
        TRY(perturbed_analyze(&parts->perturbed, stream, request));
        TRY(collect(&job, &parts->perturbed.analysis.energies, tally, TALLY_PARTS));
    }
    if (request->reciprocal)
        TRY(add_reciprocal(&job, (Strain){0}, &tally[0], &tally[1]));
    for (int i = 0; i < STRAIN_COUNT; i++) {
        const Strain strain = STRAINS[i];
        if (request->reciprocal)
            TRY(add_reciprocal(&job, strain, &virial[i], &virial[i]));
        analysis->virial[strain.row][strain.column] += virial[i];
        if (strain.row != strain.column)
            analysis->virial[strain.column][strain.row] += virial[i];
    }
    analysis->coulomb += tally[0];
    analysis->lennard_jones += tally[1];
    TRY(read_forces(&job, forces));
    return device_stream_synchronize(stream);
}
