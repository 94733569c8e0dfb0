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

static Status initialize(Stepper *stepper, const Bundles *bundles) {
    const KernelConfig *config = &stepper->config;
    const size_t count = (size_t)bundles->count, rows = (size_t)bundles->row_count;
    TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 4}, rows, &stepper->members));
    TRY(config_upload(config, &stepper->members, bundles->members));
    TRY(create_table(config, rows, bundles->squares, &stepper->squares));
    if (bundles->has_sites) {
        TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 1}, count, &stepper->sites));
        TRY(config_upload(config, &stepper->sites, bundles->sites));
        TRY(create_table(config, count, bundles->weights, &stepper->weights));
    }
    const size_t states = device_info(config->context)->is_cpu ? count : stepper->groups;
    TRY(config_allocate(config, (DeviceType){DEVICE_UINT32, 4}, states, &stepper->noise_states));
    TRY(partial_sums_initialize(&stepper->sums, config, stepper->groups));
    return config_allocate(config, (DeviceType){DEVICE_INT64, 1}, MOMENTUM_WORDS, &stepper->momentum);
}

Status stepper_create(const KernelConfig *config, const Bundles *bundles, Stepper **stepper) {
    TRY(ALLOCATE(*stepper, 1));
    **stepper = (Stepper){.config = *config,
                          .atom_count = bundles->atom_count,
                          .most_bundle_atoms = bundles->most_atoms,
                          .groups = (size_t)bundles->count / MOVE_GROUP,
                          .total_mass = bundles->total_mass};
    const Status status = initialize(*stepper, bundles);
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
    const size_t groups = groups_for((size_t)stepper->atom_count, TOTAL_GROUP * TOTAL_ITEMS);
    return LAUNCH(chain, stepper->sum_momentum, groups, TOTAL_GROUP, MOMENTUM_ARGUMENTS);
}

static Status download_host_noise(const Stepper *stepper, int element, uint32_t words[4]) {
    const DeviceCopy copy = {
        .stream = stepper->config.stream, .type = {DEVICE_FLOAT, 4}, .offset = (size_t)element, .count = 1};
    return device_copy_from(&stepper->host.noise, words, copy);
}

static Status spread_noise_state(const Stepper *stepper, const uint32_t state[4]) {
    uint32_t(*copies)[4] = NULL;
    TRY(ALLOCATE(copies, stepper->noise_states.size));
    for (size_t group = 0; group < stepper->noise_states.size; group++)
        memcpy(copies[group], state, sizeof *copies);
    const Status status = config_upload(&stepper->config, &stepper->noise_states, copies);
    free((void *)copies);
    return status;
}

Status stepper_resume_noise(Stepper *stepper, bool *is_found) {
    uint32_t state[4];
    TRY(download_host_noise(stepper, 0, state));
    *is_found = state[0] == NOISE_TAG;
    return *is_found ? spread_noise_state(stepper, state) : STATUS_OK;
}

// The count starts anywhere, so two runs share their noise only if about 75 random bits agree.
Status stepper_seed_noise(Stepper *stepper, int element) {
    uint32_t state[4];
    TRY(download_host_noise(stepper, element, state));
    state[1] ^= state[0] << 16 | state[0] >> 16;
    state[0] = NOISE_TAG;
    return spread_noise_state(stepper, state);
}
