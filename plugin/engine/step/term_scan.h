// The energy of OpenMM's own terms at many values of its global parameters, with few waits for the device.
#pragma once

#include "step/step.h"

typedef struct TermScan TermScan;

// The terms read `parameters`, which are reals, and add to OpenMM's energy and forces. A scan overwrites all
// three. The stepper must outlive it.
Status term_scan_create(Stepper *stepper, const DeviceBuffer *parameters, TermScan **scan);
void term_scan_destroy(TermScan *scan);

// `table` has a row of all parameters for each of the `totals`.
Status term_scan_run(TermScan *scan, StockTerms terms, unsigned force_groups, const double *table,
                     size_t rows, double *totals);
