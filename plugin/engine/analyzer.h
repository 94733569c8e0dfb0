// An evaluation that gives the energy's parts, the virial and this force's own forces to the host.
#pragma once

#include "engine/parts.h"

// Zeroed until the first analysis.
typedef struct Analyzer {
    DeviceBuffer totals, forces;
} Analyzer;

void analyzer_release(Analyzer *analyzer);

// Allocates and compiles, in order on the host's stream.
Status analyzer_prepare(Analyzer *analyzer, Parts *parts);

// On the meshes' stream, with the device otherwise idle. Adds to `analysis`, and leaves the meshes without
// their influence functions.
Status analyzer_run(const Analyzer *analyzer, const Parts *parts, DeviceStream *stream,
                    const Request *request, double *forces, Analysis *analysis);
