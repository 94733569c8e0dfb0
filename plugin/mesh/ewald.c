#include "mesh/ewald.h"

#include "base/memory.h"

#include <stdlib.h>

extern const char ewald_kernel_source[];

struct Ewald {
    const Atoms *atoms;
    MeshSize limits;
    DeviceProgram *program;
    DeviceKernel *sum_waves, *wave_forces, *probe_waves;
    DeviceBuffer waves, energies;
};

Status ewald_create(const Atoms *atoms, Ewald **ewald) {
    const Model *model = atoms->target->model;
    TRY(ALLOCATE(*ewald, 1));
    Ewald *made = *ewald;
    const Target *target = atoms->target;
    const int *limits = model->ewald_limits;
    made->atoms = atoms;
    made->limits = (MeshSize){limits[0], limits[1], limits[2]};
    const size_t count = (size_t)limits[0] * (size_t)(2 * limits[1] - 1) * (size_t)(2 * limits[2] - 1);
    TRY(target_allocate(target, target_real(target, 4), 2 * count, &made->waves));
    TRY(target_allocate(target, target_wide(target), count, &made->energies));
    Defines defines;
    defines_start(&defines, target);
    define_real(&defines, "ALPHA", model->coulomb.split.alpha);
    const KernelName kernels[] = {{"sum_waves", &made->sum_waves},
                                  {"wave_forces", &made->wave_forces},
                                  {"probe_waves", &made->probe_waves},
                                  {0}};
    return defines_compile(&defines, ewald_kernel_source, kernels, &made->program);
}

void ewald_destroy(Ewald *ewald) {
    if (!ewald)
        return;
    device_buffer_free(&ewald->waves);
    device_buffer_free(&ewald->energies);
    device_program_destroy(ewald->program);
    free(ewald);
}

// Over all atoms if there are no probes.
static Status sum_waves(const Ewald *ewald, DeviceStream *stream, int energy, Strain strain,
                        ProbeAtoms probes) {
    const Atoms *atoms = ewald->atoms;
    const int probe_count = (int)probes.atoms->size;
    return DEVICE_LAUNCH(
        ewald->sum_waves, stream, groups_for(ewald->energies.size, ATOM_GROUP), ATOM_GROUP,
        DEVICE_VALUE(ewald->limits), DEVICE_VALUE(strain), DEVICE_VALUE(energy), DEVICE_VALUE(probe_count),
        DEVICE_VALUE(probes.first), DEVICE_BUFFER(atoms->frame), DEVICE_BUFFER(atoms->state),
        DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(atoms->slots), DEVICE_BUFFER(*probes.atoms),
        DEVICE_BUFFER(*probes.values), DEVICE_BUFFER(ewald->waves), DEVICE_BUFFER(ewald->energies));
}

Status ewald_solve_probes(const Ewald *ewald, DeviceStream *stream, ProbeAtoms probes) {
    return sum_waves(ewald, stream, false, (Strain){0}, probes);
}

Status ewald_probe(const Ewald *ewald, DeviceStream *stream, ProbeAtoms probes) {
    const Atoms *atoms = ewald->atoms;
    const int count = (int)probes.atoms->size;
    return DEVICE_LAUNCH(ewald->probe_waves, stream, groups_for(probes.atoms->size, ATOM_GROUP), ATOM_GROUP,
                         DEVICE_VALUE(ewald->limits), DEVICE_VALUE(count), DEVICE_VALUE(probes.first),
                         DEVICE_BUFFER(*probes.atoms), DEVICE_BUFFER(atoms->slots),
                         DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(ewald->waves),
                         DEVICE_BUFFER(*probes.values));
}

Status ewald_evaluate(const Ewald *ewald, DeviceStream *stream, const Request *request, Strain strain) {
    const Atoms *atoms = ewald->atoms;
    const DeviceBuffer none = {0};
    TRY(sum_waves(ewald, stream, request->energy, strain, (ProbeAtoms){&none, &none, 0}));
    if (!request->forces)
        return STATUS_OK;
    const size_t slots = (size_t)atoms_cluster_bound(atoms) * CLUSTER_SIZE;
    return DEVICE_LAUNCH(ewald->wave_forces, stream, groups_for(slots, ATOM_GROUP), ATOM_GROUP,
                         DEVICE_VALUE(ewald->limits), DEVICE_BUFFER(atoms->state),
                         DEVICE_BUFFER(atoms->sorted), DEVICE_BUFFER(ewald->waves),
                         DEVICE_BUFFER(atoms->sums));
}

const DeviceBuffer *ewald_energies(const Ewald *ewald) {
    return &ewald->energies;
}
