// An evaluation that gives the energy's parts, the virial and this force's own forces to the host.
#pragma once

#include "nonbonded/parts.h"

// Runs the terms that are selected for an analysis, and the request's reciprocal space. Adds to `analysis`.
Status analysis_run(Parts *parts, const Request *request, double *forces, Analysis *analysis);

// Adds TALLY_PARTS sums.
void analysis_add_tally(Analysis *analysis, const double *tally);
