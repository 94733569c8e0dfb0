// The runtime's own copy of the atoms: wrapped, sorted into clusters, and with a force sum each.
#pragma once

#include "atoms/grid_fit.h"
#include "kernel/owned.h"
#include "kernel/stages.h"

#define NO_CUTOFF 1e14 // nm: past any two atoms, and short of the padding

// What the modules' kernels read and add to. "Atoms" are in OpenMM's order, and "slots" in sorted order.
typedef struct Atoms {
    const KernelConfig *config;
    int count;
    int max_clusters; // whatever the grid
    GridFit fit;
    double least_cutoff;              // of the modules, whose list goes stale first
    const DeviceBuffer *leading_rows; // see payload.h; may be NULL

    DeviceBuffer positions, corrections; // OpenMM's
    DeviceBuffer box, state;
    DeviceBuffer slots, anchors, domains;                          // by atom
    DeviceBuffer slot_atoms, sorted, carried, displacements, sums; // by slot
    DeviceBuffer bounds, cluster_columns;                          // by cluster
    DeviceBuffer superclusters, cell_starts, column_starts;

    DeviceKernel *carry_payload, *lend_weights, *scatter_rows; // for this folder's other files
    struct Sorter *sorter;
    Owner owner;
} Atoms;

// `atoms` starts zeroed, and its owner is released whether or not this succeeds.
Status atoms_initialize(Atoms *atoms, const KernelConfig *config, int count);

// Makes the state at least this long, and keeps its contents. The device must be idle.
Status atoms_extend_state(Atoms *atoms, int words);
// In order on OpenMM's stream, without waiting.
Status atoms_send_state(const Atoms *atoms, const DevicePinned *host);

// Four floats an atom, for free().
Status atoms_download(const Atoms *atoms, float **positions);

// Copies the positions to the host and fits the grid to them. The atoms must be sorted afterwards.
Status atoms_fit_grid(Atoms *atoms, const Box *box);

// With the present grid.
int atoms_cluster_bound(const Atoms *atoms);
int atoms_supercluster_bound(const Atoms *atoms);
size_t atoms_slot_blocks(const Atoms *atoms); // of ATOM_BLOCK threads, with one for each slot

Status atoms_set_box(const Atoms *atoms, Chain *chain, const Box *box, bool rebuild);
// The sort, and the import unless an update has done it.
Status atoms_add_stages(const Atoms *atoms, Chain *chain, bool imports);
// Partial energies on their way to OpenMM's. Those past `count` are empty.
enum { ENERGY_SOURCES = 4 };
typedef struct EnergyExport {
    int count;
    DeviceBuffer from[ENERGY_SOURCES], to;
    DeviceBuffer derivatives; // OpenMM's, which the export only ever sets to NaN
    int derivative_columns;
} EnergyExport;

// Adds the force sums and the energies to OpenMM's, clears them, and ends the evaluation.
Status atoms_export_results(const Atoms *atoms, Chain *chain, const DeviceBuffer *forces,
                            const EnergyExport *energies);

// Then kernels divide their work more finely, since the device has room and only the delay counts.
static inline bool atoms_are_few(const Atoms *atoms) {
    return atoms->count <= atoms->config->tuning.small_atoms;
}

// One column of a buffer of `mixed` that lies in rows.
typedef struct SumColumn {
    const DeviceBuffer *buffer;
    int columns, column;
} SumColumn;

static inline SumColumn whole_buffer(const DeviceBuffer *buffer) {
    return (SumColumn){buffer, 1, 0};
}

// Adds partial sums to OpenMM's, and clears them.
Status atoms_export_sums(const Atoms *atoms, Chain *chain, SumColumn from, SumColumn to);
