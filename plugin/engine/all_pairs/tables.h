// The parameters of all pairs on the device, as the kernels want them. Rows of atoms fill whole groups.
#pragma once

#include "all_pairs/layout.h"
#include "all_pairs/solvent.h"
#include "kernel/owned.h"
#include "model/model.h"

typedef struct PairConstants {
    double ALL_PAIRS_CONSTANTS;
} PairConstants;

typedef struct PairTables {
    const KernelConfig *config;
    Owner owner;
    int atom_count, exception_count;
    size_t row_count;
    PairConstants constants;
    Solvent solvent; // without its arrays

    DeviceBuffer particles; // the charge; that times Coulomb's constant; the two Lennard-Jones values
    DeviceBuffer exception_atoms, exceptions; // of those that have terms
    DeviceBuffer spheres;                     // the radius, the scaled radius, the neck type and the charge
    DeviceBuffer rescalings;                  // alpha, beta, gamma and the surface term
    DeviceBuffer necks; // for two types: the peak and the height, and both the other way round
} PairTables;

// Either force may be NULL. `tables` starts zeroed, and its owner is released whether or not this succeeds.
Status pair_tables_initialize(PairTables *tables, const KernelConfig *config, int atom_count,
                              const Model *model, const Solvent *solvent);

// Each waits for the device.
Status pair_tables_send_model(PairTables *tables, const Model *model);
Status pair_tables_send_solvent(PairTables *tables, const Solvent *solvent);
