// The engine's own copy of the atoms: wrapped, sorted into clusters, and with a force sum each.
#pragma once

#include "atoms/patcher.h"
#include "atoms/survey.h"
#include "atoms/target.h"
#include "model/model.h"

// What the pair and mesh kernels read and add to. "Atoms" are in the host's order, and "slots" in sorted
// order.
typedef struct Atoms {
    const Target *target;
    int count;
    int max_clusters; // whatever the grid
    Survey survey;
    double cutoff, list_radius;
    double charge_bound, root_c6_bound; // powers of two that no atom has ever exceeded

    DeviceBuffer positions, corrections; // the host's
    DeviceBuffer frame, state;
    DeviceBuffer parameters, slots, domains;           // by atom
    DeviceBuffer slot_atoms, sorted, lj, drifts, sums; // by slot
    DeviceBuffer bounds, cluster_columns;              // by cluster
    DeviceBuffer blocks, cell_starts, column_starts;

    Patcher patcher;
    struct Sorter *sorter;
} Atoms;

// `atoms` starts zeroed, and is released whether or not this succeeds.
Status atoms_initialize(Atoms *atoms, const Target *target);
void atoms_release(Atoms *atoms);

// Four floats an atom, for free().
Status atoms_download(const Atoms *atoms, float **positions);

// Copies the positions to the host and fits the grid to them. The list must be rebuilt afterwards.
Status atoms_survey(Atoms *atoms, const Box *box);

// With the present grid.
int atoms_cluster_bound(const Atoms *atoms);
int atoms_block_bound(const Atoms *atoms);

Status atoms_set_frame(const Atoms *atoms, DeviceStream *stream, const Box *box, bool rebuild);
Status atoms_import(const Atoms *atoms, DeviceStream *stream);
Status atoms_sort(const Atoms *atoms, DeviceStream *stream);
Status atoms_export_forces(const Atoms *atoms, DeviceStream *stream, const DeviceBuffer *forces);
// Adds partial sums to the host's, and clears them.
Status atoms_export_energy(const Atoms *atoms, DeviceStream *stream, const DeviceBuffer *energies,
                           const DeviceBuffer *host_energies);
