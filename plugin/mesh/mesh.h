// Reciprocal space on a mesh, for charges or for dispersion.
#pragma once

#include "atoms/atoms.h"
#include "mesh/fft_provider.h"
#include "mesh/layout.h"
#include "mesh/probe_atoms.h"

typedef struct Mesh Mesh;

// All of its work runs on `stream`. On failure `*mesh` may be partly made, and is still to be destroyed.
Status mesh_create(const Atoms *atoms, const MeshPlan *plan, const Box *box, const FftProvider *fft,
                   DeviceStream *stream, Mesh **mesh);
void mesh_destroy(Mesh *mesh);

// Recomputes the influence function, on the stream that set the atoms' frame to this box.
Status mesh_set_box(Mesh *mesh, DeviceStream *stream, const Box *box, Strain strain);

Status mesh_spread(const Mesh *mesh);
Status mesh_solve(const Mesh *mesh, bool energy);
Status mesh_gather(const Mesh *mesh);
const DeviceBuffer *mesh_energies(const Mesh *mesh);

// Solves for sources at the probes alone, which are at most 1 in size.
Status mesh_solve_probes(const Mesh *mesh, ProbeAtoms probes);
// The potential of the latest solve.
Status mesh_probe(const Mesh *mesh, ProbeAtoms probes);
