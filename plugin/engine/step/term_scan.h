// The energy of OpenMM's own terms at many values of its global parameters, with few waits for the device.
#pragma once

#include "step/whole_step.h"

typedef struct TermScan TermScan;

// The terms read `parameters`, which are reals, and add to `energies`. A scan overwrites both.
Status term_scan_create(const KernelConfig *config, const DeviceBuffer *parameters,
                        const DeviceBuffer *energies, TermScan **scan);
void term_scan_destroy(TermScan *scan);

// `table` has a row of all parameters for each of the `totals`.
Status term_scan_run(TermScan *scan, StockTerms terms, const double *table, size_t rows, double *totals);
