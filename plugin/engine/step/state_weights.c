#include "step/state_weights.h"

#include "base/memory.h"
#include "kernel/owned.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <stdlib.h>

extern const KernelFile kernel_expression_cl, step_state_weights_cl;

// As in state_weights.cl: a state's atom for one of the outer Context's, and the outer atoms of its lever.
typedef struct Counterpart {
    int atom, unused;
    Lever lever;
} Counterpart;

struct StateWeights {
    const Stepper *outer;
    Stepper *states[STATES];
    Owner owner;
    DeviceBuffer counterparts, partial_sums;
    DeviceProgram *program;
    DeviceKernel *sum, *weigh;
};

static size_t atom_count(const StateWeights *weights) {
    return (size_t)weights->outer->runtime->setup.atom_count;
}

static Status initialize(StateWeights *weights, const char *code) {
    const KernelConfig *config = &weights->outer->config;
    TRY(own_buffer(&weights->owner, config, (DeviceType){DEVICE_INT32, 4}, STATES * atom_count(weights),
                   &weights->counterparts));
    TRY(own_buffer(&weights->owner, config, config_precise(config), 0, &weights->partial_sums));
    ProgramText text;
    TRY(program_start(&text, config));
    program_include(&text, &kernel_expression_cl);
    program_append(&text, code);
    const KernelName kernels[] = {{"sum_states", &weights->sum}, {"weigh_states", &weights->weigh}, {0}};
    return own_program(&weights->owner, &text, &step_state_weights_cl, kernels, &weights->program);
}

Status state_weights_create(const Stepper *outer, Stepper *const states[STATES], const char *text,
                            StateWeights **weights) {
    TRY(ALLOCATE(*weights, 1));
    **weights = (StateWeights){.outer = outer, .states = {states[0], states[1]}};
    const Status status = initialize(*weights, text);
    if (status != STATUS_OK) {
        state_weights_destroy(*weights);
        *weights = NULL;
    }
    return status;
}

void state_weights_destroy(StateWeights *weights) {
    if (!weights)
        return;
    (void)device_stream_synchronize(weights->outer->config.stream);
    owner_release(&weights->owner);
    free(weights);
}

static void find_counterparts(size_t count, const int *outer_atoms, const int *const orders[STATES],
                              const Lever *levers, Counterpart *counterparts) {
    for (size_t atom = 0; atom < count; atom++)
        for (size_t state = 0; state < STATES; state++) {
            const size_t particle = (size_t)orders[state][atom];
            const Lever lever = levers[STATES * particle + state];
            counterparts[STATES * (size_t)outer_atoms[particle] + state] = (Counterpart){
                (int)atom, 0,
                lever.origin < 0 ? lever
                                 : (Lever){outer_atoms[lever.destination], outer_atoms[lever.origin]}};
        }
}

Status state_weights_arrange(StateWeights *weights, const int *outer_order, const int *const orders[STATES],
                             const Lever *levers) {
    const size_t count = atom_count(weights);
    AtomOrder outer = {0};
    Counterpart *counterparts = NULL;
    Status status = atom_order_initialize(&outer, (int)count);
    if (status == STATUS_OK)
        status = ALLOCATE(counterparts, STATES * count);
    if (status == STATUS_OK) {
        atom_order_set(&outer, outer_order);
        find_counterparts(count, outer.places, orders, levers, counterparts);
        status = config_upload(&weights->outer->config, &weights->counterparts, counterparts);
    }
    free(counterparts);
    atom_order_release(&outer);
    return status;
}

Status state_weights_apply(StateWeights *weights, const SortedSums *shared, const double *values) {
    const KernelConfig *config = &weights->outer->config;
    const OpenMMState *outer = &weights->outer->openmm, *first = &weights->states[0]->openmm,
                      *second = &weights->states[1]->openmm;
    const size_t first_blocks = blocks_to_sum(first->energy.size),
                 second_blocks = blocks_to_sum(second->energy.size);
    const size_t blocks = first_blocks + second_blocks + blocks_to_sum(shared->energies.size);
    TRY(device_buffer_reallocate(&weights->partial_sums, blocks, NULL));
    const DeviceArgument carried = {.value = values, .bytes = CARRIED_VALUES * sizeof *values};
    Chain now = chain_now(config, config->stream);
    TRY(LAUNCH(&now, weights->sum, blocks, TOTAL_BLOCK, SUM_STATES_ARGUMENTS));
    TRY(LAUNCH(&now, weights->weigh, blocks_for(atom_count(weights), TOTAL_BLOCK), TOTAL_BLOCK,
               WEIGH_ARGUMENTS));
    weights->states[0]->forces_are_clear = weights->states[1]->forces_are_clear = true;
    return STATUS_OK;
}
