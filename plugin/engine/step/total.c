#include "step/total.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"
#include "step/layout.h"
#include "step/partial_sums.h"

#include <stdlib.h>

extern const KernelFile step_totals_cl;

struct Total {
    KernelConfig config;
    DeviceBuffer values;
    PartialSums sums;
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status initialize(Total *total) {
    const KernelConfig *config = &total->config;
    const size_t blocks = blocks_for(total->values.size, TOTAL_BLOCK * TOTAL_ITEMS);
    TRY(partial_sums_initialize(&total->sums, config, blocks));
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"sum_values", &total->kernel}, {0}};
    return program_compile(&text, &step_totals_cl, kernels, &total->program);
}

Status total_create(const KernelConfig *config, const DeviceBuffer *values, Total **total) {
    TRY(ALLOCATE(*total, 1));
    **total = (Total){.config = *config, .values = *values};
    const Status status = initialize(*total);
    if (status != STATUS_OK) {
        total_destroy(*total);
        *total = NULL;
    }
    return status;
}

void total_destroy(Total *total) {
    if (!total)
        return;
    (void)device_stream_synchronize(total->config.stream);
    partial_sums_release(&total->sums);
    device_program_destroy(total->program);
    free(total);
}

Status total_add(Total *total, Chain *chain) {
    return LAUNCH(chain, total->kernel, total->sums.buffer.size, TOTAL_BLOCK, TOTAL_ARGUMENTS);
}

Status total_send(Total *total, DeviceStream *stream) {
    return partial_sums_send(&total->sums, stream);
}

Status total_start(Total *total) {
    Chain now = chain_now(&total->config, total->config.stream);
    TRY(total_add(total, &now));
    return total_send(total, now.stream);
}

Status total_receive(Total *total, double *sum) {
    return partial_sums_receive(&total->sums, sum);
}
