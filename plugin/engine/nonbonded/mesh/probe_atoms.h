// A few atoms with a real each, which reciprocal space takes as their sources or sets to their potentials.
#pragma once

#include "device/device.h"

typedef struct ProbeAtoms {
    const DeviceBuffer *atoms, *values;
    int first; // of their values
} ProbeAtoms;
