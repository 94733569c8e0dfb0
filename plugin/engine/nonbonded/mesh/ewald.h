// Reciprocal space as a plain sum over waves.
#pragma once

#include "nonbonded/mesh/layout.h"
#include "nonbonded/mesh/probe_atoms.h"
#include "nonbonded/particles/particles.h"

typedef struct Ewald Ewald;

// It belongs to the particles' owner.
Status ewald_create(const Particles *particles, Ewald **ewald);

Status ewald_evaluate(const Ewald *ewald, Chain *chain, bool forces, bool energy, Strain strain);
const DeviceBuffer *ewald_energies(const Ewald *ewald);

// As for a mesh.
Status ewald_solve_probes(const Ewald *ewald, Chain *chain, ProbeAtoms probes);
Status ewald_probe(const Ewald *ewald, Chain *chain, ProbeAtoms probes);
