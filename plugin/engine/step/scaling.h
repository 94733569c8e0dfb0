// The device's part of a barostat's trial.
#pragma once

#include "kernel/config.h"
#include "step/openmm_state.h"

typedef struct Scaling Scaling;

// Molecule i has the atoms from starts[i] up to starts[i + 1].
typedef struct Molecules {
    int count;
    const int *starts, *atoms;
} Molecules;

Status scaling_create(const KernelConfig *config, const OpenMMState *openmm, const Molecules *molecules,
                      Scaling **scaling);
void scaling_destroy(Scaling *scaling);

// The positions and the forces.
Status scaling_save(Scaling *scaling);
Status scaling_restore(Scaling *scaling);

// Moves each molecule as its unweighted centre moves under this strain: xx, yy, zz, xy, xz and yz.
Status scaling_apply(Scaling *scaling, const double given[6]);
