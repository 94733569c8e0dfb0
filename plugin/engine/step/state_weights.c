#include "step/state_weights.h"

#include "base/memory.h"
#include "kernel/owned.h"
#include "kernel/stages.h"
#include "step/arguments.h"

#include <stdlib.h>

extern const KernelFile kernel_expression_cl, step_state_weights_cl;

struct StateWeights {
    KernelConfig config;
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status compile(StateWeights *weights, const char *code) {
    ProgramText text;
    TRY(program_start(&text, &weights->config));
    program_include(&text, &kernel_expression_cl);
    program_append(&text, code);
    const KernelName kernels[] = {{"weigh_states", &weights->kernel}, {0}};
    return program_compile(&text, &step_state_weights_cl, kernels, &weights->program);
}

Status state_weights_create(const KernelConfig *config, const char *text, StateWeights **weights) {
    TRY(ALLOCATE(*weights, 1));
    (*weights)->config = *config;
    const Status status = compile(*weights, text);
    if (status != STATUS_OK) {
        state_weights_destroy(*weights);
        *weights = NULL;
    }
    return status;
}

void state_weights_destroy(StateWeights *weights) {
    if (!weights)
        return;
    (void)device_stream_synchronize(weights->config.stream);
    device_program_destroy(weights->program);
    free(weights);
}

Status state_weights_apply(const StateWeights *weights, const Stepper *first, const Stepper *second,
                           const double *values) {
    const DeviceArgument carried = {.value = values, .bytes = CARRIED_VALUES * sizeof *values};
    Chain now = chain_now(&weights->config, weights->config.stream);
    return LAUNCH(&now, weights->kernel, blocks_to_sum(first->openmm.forces.size), TOTAL_BLOCK,
                  WEIGH_ARGUMENTS);
}
