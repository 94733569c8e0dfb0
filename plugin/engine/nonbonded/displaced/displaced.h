// The two states of an ATMForce differ in the positions of a few displaced particles, so they have all other
// pairs in common. One state's pass computes those for both, into sums of their own. Each state finds the
// pairs of the displaced particles without a list.
#pragma once

#include "nonbonded/direct/direct.h"
#include "nonbonded/displaced/role.h"

typedef struct Displaced {
    Module module; // its task is a SharingRole
    Direct *direct;
    Owner owner;
    int count, *particles;
    long long order_version; // that `atoms` and `ranks` are for
    bool holds_results;      // that nobody has taken

    DeviceBuffer atoms, ranks; // the second has each atom's place in the first, or -1
    DeviceBuffer energies;
    // The pass reads these in the place of the payload's, and adds to `sums`.
    DeviceBuffer hollow_sorted, hollow_carried, sums;
    DeviceProgram *program;
    DeviceKernel *hollow_out, *terms;
} Displaced;

// `displaced` starts zeroed, and is to be made before the pass. It does nothing until it has particles.
Status displaced_initialize(Displaced *displaced, Runtime *runtime, Direct *direct);
void displaced_release(Displaced *displaced);

// Waits for the device.
Status displaced_set_particles(Displaced *displaced, const int *particles, int count);

// In the place of selecting the pass, in an evaluation of the forces and the energy.
void displaced_select(Displaced *displaced, SharingRole role);
SortedSums displaced_take_results(Displaced *displaced);
