#include "step/updater.h"

#include "base/memory.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <stdlib.h>
#include <string.h>

static Status create_table(Updater *updater, size_t rows, const void *values, DeviceBuffer *table) {
    const KernelConfig *config = &updater->stepper->config;
    TRY(own_buffer(&updater->owner, config, config_mixed(config), rows, table));
    return upload_reals(table, config->stream, 0, rows, values);
}

static Status initialize(Updater *updater, const ConstraintGroups *groups) {
    const KernelConfig *config = &updater->stepper->config;
    Owner *owner = &updater->owner;
    const size_t count = (size_t)groups->lane_count, blocks = updater->blocks;
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 2}, count, groups->lanes, &updater->lanes));
    TRY(create_table(updater, count, groups->squares, &updater->squares));
    if (groups->has_sites)
        TRY(create_table(updater, count, groups->weights, &updater->weights));
    if (groups->coupled.block_count > 0)
        TRY(coupled_upload(&updater->coupled, owner, config, &groups->coupled));
    if (groups->loose_sites.count > 0)
        TRY(loose_sites_upload(&updater->loose_sites, owner, config, &groups->loose_sites));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_INT64, 1}, (size_t)3 * MOMENTUM_TURNS,
                   &updater->momentum));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_INT32, 1}, blocks, &updater->momentum_turns));
    TRY(own_buffer(owner, config, (DeviceType){DEVICE_UINT32, 4}, blocks, &updater->noise_states));
    return own_buffer(owner, config, config_mixed(config), blocks, &updater->partial_sums);
}

Status updater_create(Stepper *stepper, const ConstraintGroups *groups, Updater **updater) {
    TRY(ALLOCATE(*updater, 1));
    **updater =
        (Updater){.stepper = stepper,
                  .has_large_stars = groups->has_large_stars,
                  .has_pairs = groups->has_pairs,
                  .blocks = (size_t)groups->lane_count / UPDATE_BLOCK,
                  .momentum_scale = MOMENTUM_SCALE / (groups->total_mass > 0 ? groups->total_mass : 1)};
    const Status status = initialize(*updater, groups);
    if (status != STATUS_OK) {
        updater_destroy(*updater);
        *updater = NULL;
    }
    return status;
}

void updater_destroy(Updater *updater) {
    if (!updater)
        return;
    runtime_retire_plans(updater->stepper->runtime);
    owner_release(&updater->owner);
    free(updater);
}

Status updater_add_momentum(const Updater *updater, bool follows_orders, Chain *chain) {
    const bool trails = follows_orders && !chain->list;
    Stepper *stepper = updater->stepper;
    double momentum_scale = updater->momentum_scale;
    TRY(stepper_compile(stepper));
    return LAUNCH(chain, stepper->sum_momentum, blocks_to_sum((size_t)stepper->runtime->setup.atom_count),
                  TOTAL_BLOCK, MOMENTUM_ARGUMENTS);
}

Status updater_set_box(Updater *updater, const Box *box) {
    return loose_sites_set_box(&updater->loose_sites, &updater->stepper->config, box);
}

void updater_set_stock_noise(Updater *updater, DeviceBuffer noise) {
    if (updater->stock_noise.size > 0 &&
        (noise.native != updater->stock_noise.native || noise.size != updater->stock_noise.size))
        runtime_forget_plans(updater->stepper->runtime);
    updater->stock_noise = noise;
}

static Status download_stock_noise(const Updater *updater, int element, uint32_t words[4]) {
    const DeviceCopy copy = {.stream = updater->stepper->config.stream,
                             .type = {DEVICE_FLOAT, 4},
                             .offset = (size_t)element,
                             .count = 1};
    return device_copy_from(&updater->stock_noise, words, copy);
}

static Status spread_noise_state(const Updater *updater, const uint32_t state[4]) {
    uint32_t(*copies)[4] = NULL;
    TRY(ALLOCATE(copies, updater->noise_states.size));
    for (size_t block = 0; block < updater->noise_states.size; block++)
        memcpy(copies[block], state, sizeof *copies);
    const Status status = config_upload(&updater->stepper->config, &updater->noise_states, copies);
    free((void *)copies);
    return status;
}

Status updater_resume_noise(Updater *updater, bool *is_found) {
    uint32_t state[4];
    TRY(download_stock_noise(updater, 0, state));
    *is_found = state[0] == NOISE_TAG;
    return *is_found ? spread_noise_state(updater, state) : STATUS_OK;
}

// The count starts anywhere, so two runs share their noise only if about 75 random bits agree.
Status updater_seed_noise(Updater *updater, int element) {
    uint32_t state[4];
    TRY(download_stock_noise(updater, element, state));
    state[1] ^= state[0] << 16 | state[0] >> 16;
    state[0] = NOISE_TAG;
    return spread_noise_state(updater, state);
}
