#include "step/term_scan.h"

#include "base/memory.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <stdlib.h>

enum { BATCH_ROWS = 24 };

struct TermScan {
    Stepper *stepper;
    Owner owner;
    DeviceBuffer parameters, table, sums;
    size_t blocks;
    double *arrived; // a copy of the sums
};

static Status initialize(TermScan *scan) {
    const KernelConfig *config = &scan->stepper->config;
    TRY(own_buffer(&scan->owner, config, config_real(config, 1), BATCH_ROWS * scan->parameters.size,
                   &scan->table));
    TRY(own_buffer(&scan->owner, config, config_mixed(config), BATCH_ROWS * scan->blocks, &scan->sums));
    TRY(OWN_ARRAY(&scan->owner, scan->arrived, scan->sums.size));
    return stepper_compile(scan->stepper);
}

Status term_scan_create(Stepper *stepper, const DeviceBuffer *parameters, TermScan **scan) {
    TRY(ALLOCATE(*scan, 1));
    **scan =
        (TermScan){.stepper = stepper, .parameters = *parameters, .blocks = stepper->partial_energies.size};
    const Status status = initialize(*scan);
    if (status != STATUS_OK) {
        term_scan_destroy(*scan);
        *scan = NULL;
    }
    return status;
}

void term_scan_destroy(TermScan *scan) {
    if (!scan)
        return;
    (void)device_stream_synchronize(scan->stepper->config.stream);
    owner_release(&scan->owner);
    free(scan);
}

static Status run_batch(TermScan *scan, StockTerms terms, unsigned force_groups, const double *table,
                        size_t rows, double *totals) {
    Chain now = chain_now(&scan->stepper->config, scan->stepper->config.stream);
    TRY(upload_reals(&scan->table, now.stream, 0, rows * scan->parameters.size, table));
    for (size_t row = 0; row <= rows; row++) {
        TRY(LAUNCH(&now, scan->stepper->turn_scan, scan->blocks, TOTAL_BLOCK, SCAN_ARGUMENTS));
        if (row < rows)
            TRY(terms.enqueue(terms.argument, force_groups, now.stream));
    }
    TRY(download_reals(&scan->sums, now.stream, scan->arrived));
    for (size_t row = 0; row < rows; row++) {
        totals[row] = 0;
        for (size_t block = 0; block < scan->blocks; block++)
            totals[row] += scan->arrived[row * scan->blocks + block];
    }
    return STATUS_OK;
}

Status term_scan_run(TermScan *scan, StockTerms terms, unsigned force_groups, const double *table,
                     size_t rows, double *totals) {
    scan->stepper->forces_are_clear = false;
    for (size_t first = 0; first < rows; first += BATCH_ROWS)
        TRY(run_batch(scan, terms, force_groups, table + first * scan->parameters.size,
                      rows - first < BATCH_ROWS ? rows - first : BATCH_ROWS, totals + first));
    return STATUS_OK;
}
