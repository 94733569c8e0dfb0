// OpenMM's arrays that a step changes. They are padded alike, and in OpenMM's order of atoms.
#pragma once

#include "device/device.h"

typedef struct OpenMMState {
    DeviceBuffer positions;   // four reals an atom; the fourth is kept
    DeviceBuffer corrections; // four floats an atom to add to them, in mixed precision only
    DeviceBuffer forces;      // int64 at scale 2^32, in x, y and z planes
    DeviceBuffer velocities;  // four mixed an atom; the fourth is the inverse mass, or zero
    DeviceBuffer particles;   // the user's index of each atom
    DeviceBuffer energy;      // partial sums, as `mixed`
} OpenMMState;
