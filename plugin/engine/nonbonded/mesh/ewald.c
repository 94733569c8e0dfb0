#include "nonbonded/mesh/ewald.h"

#include "nonbonded/mesh/arguments.h"

extern const KernelFile nonbonded_mesh_ewald_cl;

struct Ewald {
    const Payload *payload;
    MeshSize limits;
    DeviceProgram *program;
    DeviceKernel *sum_waves, *wave_forces, *probe_waves;
    DeviceBuffer waves, energies;
};

Status ewald_create(const Particles *particles, Ewald **ewald) {
    const Model *model = particles->model;
    TRY(OWN_ARRAY(particles->owner, *ewald, 1));
    Ewald *made = *ewald;
    const KernelConfig *config = &particles->runtime->config;
    const int *limits = model->ewald_limits;
    made->payload = &particles->payload;
    made->limits = (MeshSize){limits[0], limits[1], limits[2]};
    const size_t count = (size_t)limits[0] * (size_t)(2 * limits[1] - 1) * (size_t)(2 * limits[2] - 1);
    TRY(own_buffer(particles->owner, config, config_real(config, 4), 2 * count, &made->waves));
    TRY(own_buffer(particles->owner, config, config_mixed(config), count, &made->energies));
    ProgramText text;
    TRY(program_start(&text, config));
    particles_define(particles, &text);
    define_real(&text, "ALPHA", model->coulomb.split.alpha);
    const KernelName kernels[] = {{"sum_waves", &made->sum_waves},
                                  {"wave_forces", &made->wave_forces},
                                  {"probe_waves", &made->probe_waves},
                                  {0}};
    return own_program(particles->owner, &text, &nonbonded_mesh_ewald_cl, kernels, &made->program);
}

// Over all atoms if there are no probe atoms.
static Status sum_waves(const Ewald *ewald, Chain *chain, bool energy, Strain strain, ProbeAtoms probes) {
    const Atoms *atoms = ewald->payload->atoms;
    return LAUNCH(chain, ewald->sum_waves, blocks_for(ewald->energies.size, ATOM_BLOCK), ATOM_BLOCK,
                  SUM_WAVES_ARGUMENTS);
}

Status ewald_solve_probes(const Ewald *ewald, Chain *chain, ProbeAtoms probes) {
    return sum_waves(ewald, chain, false, (Strain){0}, probes);
}

Status ewald_probe(const Ewald *ewald, Chain *chain, ProbeAtoms probes) {
    const Atoms *atoms = ewald->payload->atoms;
    return LAUNCH(chain, ewald->probe_waves, blocks_for(probes.atoms->size, ATOM_BLOCK), ATOM_BLOCK,
                  PROBE_WAVES_ARGUMENTS);
}

Status ewald_evaluate(const Ewald *ewald, Chain *chain, bool forces, bool energy, Strain strain) {
    const Atoms *atoms = ewald->payload->atoms;
    const DeviceBuffer none = {0};
    TRY(sum_waves(ewald, chain, energy, strain, (ProbeAtoms){&none, &none, 0}));
    return forces ? LAUNCH(chain, ewald->wave_forces, atoms_slot_blocks(atoms), ATOM_BLOCK,
                           WAVE_FORCES_ARGUMENTS)
                  : STATUS_OK;
}

const DeviceBuffer *ewald_energies(const Ewald *ewald) {
    return &ewald->energies;
}
