// Reciprocal space as a plain sum over waves.
#pragma once

#include "atoms/atoms.h"
#include "mesh/layout.h"
#include "mesh/probe_atoms.h"

typedef struct Ewald Ewald;

// On failure `*ewald` may be partly made, and is still to be destroyed.
Status ewald_create(const Atoms *atoms, Ewald **ewald);
void ewald_destroy(Ewald *ewald);

Status ewald_evaluate(const Ewald *ewald, DeviceStream *stream, const Request *request, Strain strain);
const DeviceBuffer *ewald_energies(const Ewald *ewald);

// As for a mesh.
Status ewald_solve_probes(const Ewald *ewald, DeviceStream *stream, ProbeAtoms probes);
Status ewald_probe(const Ewald *ewald, DeviceStream *stream, ProbeAtoms probes);
