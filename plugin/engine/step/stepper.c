#include "step/stepper.h"

#include "base/memory.h"
#include "kernel/program.h"
#include "kernel/stages.h"
#include "step/arguments.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile step_totals_cl;

enum { MOMENTUM_WORDS = 7 };

static Status create_table(const KernelConfig *config, size_t rows, const void *values, DeviceBuffer *table) {
    TRY(config_allocate(config, config_mixed4(config), rows, table));
    return upload_reals(table, config->stream, 0, rows, values);
}

static Status initialize(Stepper *stepper, const ConstraintGroups *groups) {
    const KernelConfig *config = &stepper->config;
    const size_t count = (size_t)groups->count, rows = (size_t)groups->row_count;
    TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 4}, rows, &stepper->members));
    TRY(config_upload(config, &stepper->members, groups->members));
    TRY(create_table(config, rows, groups->squares, &stepper->squares));
    if (groups->has_sites) {
        TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 1}, count, &stepper->sites));
        TRY(config_upload(config, &stepper->sites, groups->sites));
        TRY(create_table(config, count, groups->weights, &stepper->weights));
    }
    const size_t states = device_info(config->context)->is_cpu ? count : stepper->blocks;
    TRY(config_allocate(config, (DeviceType){DEVICE_UINT32, 4}, states, &stepper->noise_states));
    TRY(partial_sums_initialize(&stepper->sums, config, stepper->blocks));
    return config_allocate(config, (DeviceType){DEVICE_INT64, 1}, MOMENTUM_WORDS, &stepper->momentum);
}

Status stepper_create(const KernelConfig *config, const ConstraintGroups *groups, Stepper **stepper) {
    TRY(ALLOCATE(*stepper, 1));
    **stepper = (Stepper){.config = *config,
                          .atom_count = groups->atom_count,
                          .most_group_atoms = groups->most_atoms,
                          .blocks = (size_t)groups->count / UPDATE_BLOCK,
                          .total_mass = groups->total_mass};
    const Status status = initialize(*stepper, groups);
    if (status != STATUS_OK) {
        stepper_destroy(*stepper);
        *stepper = NULL;
    }
    return status;
}

void stepper_destroy(Stepper *stepper) {
    if (!stepper)
        return;
    (void)device_stream_synchronize(stepper->config.stream);
    DeviceBuffer *buffers[] = {&stepper->members,
                               &stepper->squares,
                               &stepper->sites,
                               &stepper->weights,
                               &stepper->noise_states,
                               &stepper->momentum,
                               NULL};
    for (DeviceBuffer **buffer = buffers; *buffer; buffer++)
        device_buffer_free(*buffer);
    partial_sums_release(&stepper->sums);
    device_program_destroy(stepper->program);
    free(stepper);
}

Status stepper_add_momentum(Stepper *stepper, Chain *chain) {
    if (!stepper->program) {
        ProgramText text;
        TRY(program_start(&text, &stepper->config));
        const KernelName kernels[] = {{"sum_momentum", &stepper->sum_momentum}, {0}};
        TRY(program_compile(&text, &step_totals_cl, kernels, &stepper->program));
    }
    double total_mass = stepper->total_mass > 0 ? stepper->total_mass : 1;
    const size_t blocks = blocks_for((size_t)stepper->atom_count, TOTAL_BLOCK * TOTAL_ITEMS);
    return LAUNCH(chain, stepper->sum_momentum, blocks, TOTAL_BLOCK, MOMENTUM_ARGUMENTS);
}

static Status download_stock_noise(const Stepper *stepper, int element, uint32_t words[4]) {
    const DeviceCopy copy = {
        .stream = stepper->config.stream, .type = {DEVICE_FLOAT, 4}, .offset = (size_t)element, .count = 1};
    return device_copy_from(&stepper->openmm.noise, words, copy);
}

static Status spread_noise_state(const Stepper *stepper, const uint32_t state[4]) {
    uint32_t(*copies)[4] = NULL;
    TRY(ALLOCATE(copies, stepper->noise_states.size));
    for (size_t block = 0; block < stepper->noise_states.size; block++)
        memcpy(copies[block], state, sizeof *copies);
    const Status status = config_upload(&stepper->config, &stepper->noise_states, copies);
    free((void *)copies);
    return status;
}

Status stepper_resume_noise(Stepper *stepper, bool *is_found) {
    uint32_t state[4];
    TRY(download_stock_noise(stepper, 0, state));
    *is_found = state[0] == NOISE_TAG;
    return *is_found ? spread_noise_state(stepper, state) : STATUS_OK;
}

// The count starts anywhere, so two runs share their noise only if about 75 random bits agree.
Status stepper_seed_noise(Stepper *stepper, int element) {
    uint32_t state[4];
    TRY(download_stock_noise(stepper, element, state));
    state[1] ^= state[0] << 16 | state[0] >> 16;
    state[0] = NOISE_TAG;
    return spread_noise_state(stepper, state);
}
