#include "step/term_scan.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"
#include "step/layout.h"

#include <stdlib.h>

extern const KernelFile step_totals_cl;

enum { BATCH_ROWS = 24 };

struct TermScan {
    KernelConfig config;
    DeviceBuffer parameters, energies, table, sums;
    size_t blocks;
    double *arrived; // a copy of the sums
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status initialize(TermScan *scan) {
    const KernelConfig *config = &scan->config;
    scan->blocks = blocks_for(scan->energies.size, TOTAL_BLOCK * TOTAL_ITEMS);
    TRY(config_allocate(config, config_real(config, 1), BATCH_ROWS * scan->parameters.size, &scan->table));
    TRY(config_allocate(config, config_mixed(config), BATCH_ROWS * scan->blocks, &scan->sums));
    TRY(ALLOCATE(scan->arrived, scan->sums.size));
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"turn_scan", &scan->kernel}, {0}};
    return program_compile(&text, &step_totals_cl, kernels, &scan->program);
}

Status term_scan_create(const KernelConfig *config, const DeviceBuffer *parameters,
                        const DeviceBuffer *energies, TermScan **scan) {
    TRY(ALLOCATE(*scan, 1));
    **scan = (TermScan){.config = *config, .parameters = *parameters, .energies = *energies};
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
    (void)device_stream_synchronize(scan->config.stream);
    device_buffer_free(&scan->table);
    device_buffer_free(&scan->sums);
    device_program_destroy(scan->program);
    free(scan->arrived);
    free(scan);
}

static Status run_batch(TermScan *scan, StockTerms terms, const double *table, size_t rows, double *totals) {
    Chain now = chain_now(&scan->config, scan->config.stream);
    TRY(upload_reals(&scan->table, now.stream, 0, rows * scan->parameters.size, table));
    for (size_t row = 0; row <= rows; row++) {
        TRY(LAUNCH(&now, scan->kernel, scan->blocks, TOTAL_BLOCK, SCAN_ARGUMENTS));
        if (row < rows)
            TRY(terms.enqueue(terms.argument, now.stream));
    }
    TRY(download_reals(&scan->sums, now.stream, scan->arrived));
    for (size_t row = 0; row < rows; row++) {
        totals[row] = 0;
        for (size_t block = 0; block < scan->blocks; block++)
            totals[row] += scan->arrived[row * scan->blocks + block];
    }
    return STATUS_OK;
}

Status term_scan_run(TermScan *scan, StockTerms terms, const double *table, size_t rows, double *totals) {
    for (size_t first = 0; first < rows; first += BATCH_ROWS)
        TRY(run_batch(scan, terms, table + first * scan->parameters.size,
                      rows - first < BATCH_ROWS ? rows - first : BATCH_ROWS, totals + first));
    return STATUS_OK;
}
