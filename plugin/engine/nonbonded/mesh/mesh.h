// Reciprocal space on a mesh, for charges or for dispersion.
#pragma once

#include "nonbonded/mesh/layout.h"
#include "nonbonded/mesh/probe_atoms.h"
#include "nonbonded/particles/particles.h"

typedef struct Mesh Mesh;

// On failure `*mesh` may be partly made, and is still to be destroyed.
Status mesh_create(const Particles *particles, const MeshPlan *plan, Mesh **mesh);
void mesh_destroy(Mesh *mesh);

// Compiles its kernels for the atoms' density, unless they suit it already. The device must be idle.
Status mesh_fit_tiles(Mesh *mesh, const Box *box);

// Recomputes the influence function, once the device has this box.
Status mesh_set_box(Mesh *mesh, Chain *now, const Box *box, Strain strain);

// The three parts of an evaluation. No source may exceed `bound`. The gather can trail.
Status mesh_spread(const Mesh *mesh, Chain *chain, double bound);
Status mesh_solve(const Mesh *mesh, Chain *chain, double bound, bool energy);
Status mesh_gather(const Mesh *mesh, Chain *chain);
const DeviceBuffer *mesh_energies(const Mesh *mesh);

// Solves for sources at the probe atoms alone, which are at most 1 in size.
Status mesh_solve_probes(const Mesh *mesh, Chain *chain, ProbeAtoms probes);
// The potential of the latest solve.
Status mesh_probe(const Mesh *mesh, Chain *chain, ProbeAtoms probes);
