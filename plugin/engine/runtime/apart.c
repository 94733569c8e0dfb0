#include "runtime/apart.h"

#include "base/memory.h"

#include <stdlib.h>

enum { SUMS = 2048 };

Status apart_launch(Runtime *runtime, Chain *chain) {
    const KernelConfig *config = &runtime->config;
    if (runtime->apart_forces.size == 0) {
        TRY(own_buffer(&runtime->owner, config, config_mixed(config), SUMS, &runtime->apart_sums));
        TRY(own_buffer(&runtime->owner, config, (DeviceType){DEVICE_INT64, 1},
                       3 * (size_t)runtime->atoms.count, &runtime->apart_forces));
    }
    DeviceStream *first = NULL;
    TRY(runtime_prepare(runtime, &first));
    TRY(schedule_synchronize(&runtime->schedule));
    *chain = chain_now(config, runtime->schedule.own[TRACK_URGENT]);
    return runtime_add_stages(runtime, chain, true);
}

Status apart_collect(Runtime *runtime, Chain *chain, const DeviceBuffer *partial, double *results,
                     int count) {
    const DeviceBuffer *sums = &runtime->apart_sums;
    double host[SUMS];
    TRY(device_buffer_clear(sums, 0, SUMS, chain->stream));
    TRY(atoms_export_sums(&runtime->atoms, chain, whole_buffer(partial), whole_buffer(sums)));
    TRY(download_reals(sums, chain->stream, host));
    for (int i = 0; i < SUMS; i++)
        results[i % count] += host[i];
    return STATUS_OK;
}

Status apart_finish(Runtime *runtime, Chain *chain, double *forces) {
    const DeviceBuffer *fixed = &runtime->apart_forces;
    const size_t count = (size_t)runtime->atoms.count;
    TRY(device_buffer_clear(fixed, 0, fixed->size, chain->stream));
    TRY(atoms_export_results(&runtime->atoms, chain, fixed, &(EnergyExport){0}));
    int64_t *planes = NULL;
    TRY(ALLOCATE(planes, fixed->size));
    const Status status = device_copy_from(
        fixed, planes, (DeviceCopy){.stream = chain->stream, .type = fixed->type, .count = fixed->size});
    for (size_t atom = 0; atom < count; atom++)
        for (size_t axis = 0; axis < 3; axis++)
            forces[3 * atom + axis] = (double)planes[axis * count + atom] * 0x1p-32;
    free(planes);
    TRY(status);
    runtime->is_launched = false;
    TRY(runtime_inspect(runtime));
    return runtime->is_blown_up
               ? status_fail(STATUS_INVALID, "Particle coordinate is NaN, infinite or beyond %g nm",
                             MAX_COORDINATE)
               : STATUS_OK;
}
