// Reciprocal space as a module: a mesh for each kind of source, or the plain Ewald sum.
#pragma once

#include "nonbonded/mesh/ewald.h"
#include "nonbonded/mesh/mesh.h"

typedef struct Reciprocal {
    Module module;
    const Particles *particles;
    Ewald *ewald;
    Mesh *meshes[SOURCE_KINDS];
    int mesh_count;
    bool needs_meshes;     // set it, and ask the runtime for a refit, when the model's have changed
    long long box_version; // that the influence functions are for
    // If set, each evaluation gives these atoms' potentials, in a row for each kind of source.
    ProbeAtoms watched;
    Chain chains[SOURCE_KINDS]; // while a plan is written
} Reciprocal;

// `reciprocal` starts zeroed, and is released whether or not this succeeds.
Status reciprocal_initialize(Reciprocal *reciprocal, const Particles *particles);
void reciprocal_release(Reciprocal *reciprocal);

// Makes it part of the open evaluation.
void reciprocal_select(Reciprocal *reciprocal);

// The rest is for work apart from OpenMM's evaluations, on the urgent track's stream.

// Adds the forces and the partial energies of one kind of source; with a strain, that component of its virial
// in place of both.
Status reciprocal_analyze(Reciprocal *reciprocal, SourceKind kind, Chain *now, Strain strain);
const DeviceBuffer *reciprocal_energies(const Reciprocal *reciprocal, SourceKind kind);

// The potential of the latest sum of this kind.
Status reciprocal_probe(const Reciprocal *reciprocal, SourceKind kind, Chain *chain, ProbeAtoms probes);
// A sum of this kind for sources at the probe atoms alone, which are at most 1 in size.
Status reciprocal_solve_probes(const Reciprocal *reciprocal, SourceKind kind, Chain *now, ProbeAtoms probes);
