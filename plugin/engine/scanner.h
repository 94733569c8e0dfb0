// The device's part of a scan: see model/scan.h.
#pragma once

#include "engine/parts.h"

// Zeroed until the first scan.
typedef struct Scanner {
    DeviceBuffer rows, energies, values;
} Scanner;

void scanner_release(Scanner *scanner);

// On the meshes' stream, straight after an evaluation of the request, whose sorted atoms and potentials it
// uses.
Status scanner_run(Scanner *scanner, const Parts *parts, Model *model, DeviceStream *stream,
                   const Request *request, const double *states, int state_count, double *differences);
