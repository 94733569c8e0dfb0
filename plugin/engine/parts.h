// What an evaluation is made of.
#pragma once

#include "mesh/ewald.h"
#include "mesh/mesh.h"
#include "pairs/perturbed.h"

typedef struct Parts {
    Atoms atoms;
    Roster roster;
    ListRoom room;
    Pairs pairs;
    Perturbed perturbed; // on the first device, once a coupling, a derivative or a scan needs it
    Ewald *ewald;
    Mesh *meshes[SOURCE_KINDS];
    int mesh_count;
} Parts;

// The potential of the latest sum of this kind. `stream` is the meshes'.
static inline Status parts_probe(const Parts *parts, SourceKind kind, DeviceStream *stream,
                                 ProbeAtoms probes) {
    return parts->ewald ? ewald_probe(parts->ewald, stream, probes) : mesh_probe(parts->meshes[kind], probes);
}

// A sum of this kind for sources at the probes alone, which are at most 1 in size.
static inline Status parts_solve_probes(const Parts *parts, SourceKind kind, DeviceStream *stream,
                                        ProbeAtoms probes) {
    return parts->ewald ? ewald_solve_probes(parts->ewald, stream, probes)
                        : mesh_solve_probes(parts->meshes[kind], probes);
}
