#include "step/total.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"
#include "step/layout.h"

#include <stdlib.h>

extern const KernelFile step_totals_cl;

struct Total {
    KernelConfig config;
    DeviceBuffer values, partial_sums;
    DevicePinned arrived;
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status initialize(Total *total) {
    const KernelConfig *config = &total->config;
    const size_t groups = groups_for(total->values.size, TOTAL_GROUP * TOTAL_ITEMS);
    TRY(config_allocate(config, config_mixed(config), groups, &total->partial_sums));
    TRY(device_pinned_allocate(config->context, groups * sizeof(double), &total->arrived));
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
    device_buffer_free(&total->partial_sums);
    device_pinned_free(&total->arrived);
    device_program_destroy(total->program);
    free(total);
}

Status total_download(Total *total, double *sum) {
    Chain now = chain_now(&total->config, total->config.stream);
    TRY(LAUNCH(&now, total->kernel, total->partial_sums.size, TOTAL_GROUP, TOTAL_ARGUMENTS));
    return download_sum(&total->partial_sums, now.stream, &total->arrived, sum);
}

Status download_sum(const DeviceBuffer *partial_sums, DeviceStream *stream, const DevicePinned *arrived,
                    double *sum) {
    double *sums = arrived->data;
    TRY(download_reals(partial_sums, stream, sums));
    *sum = 0;
    for (size_t i = 0; i < partial_sums->size; i++)
        *sum += sums[i];
    return STATUS_OK;
}
