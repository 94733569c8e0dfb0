// The device's part of the energies of many states: see model/state_energies.h.
#pragma once

#include "nonbonded/parts.h"

// A buffer of floats or doubles, and doubles on the host that go to and from it without a wait.
typedef struct Mirror {
    DeviceBuffer device;
    DevicePinned host;
} Mirror;

// Zeroed until the first call.
typedef struct StateScan {
    Mirror rows;     // of each state
    Mirror values;   // for each kind of source, its trials' sources and then all its potentials
    Mirror energies; // partial ones
} StateScan;

// Straight after an evaluation of the request, whose sorted atoms and potentials it
// uses. The device must be idle.
Status state_scan_run(StateScan *scan, const Parts *parts, const Request *request, const double *states,
                      int state_count, double *differences);
