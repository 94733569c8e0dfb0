// How kernels that use surroundings.cl divide their work.
#pragma once

#include "kernel/config.h"

static inline int walk_most_blocks(const KernelConfig *config) {
    return 16 * device_info(config->context)->compute_units;
}

// Blocks that share one of `count` particles. The cutoff spans about nine columns, and a few particles are
// done soonest with a block for each.
static inline int walk_blocks_each(const KernelConfig *config, int count) {
    const int blocks = 1 + walk_most_blocks(config) / (count + 1);
    return blocks < 9 ? blocks : 9;
}

// Blocks for all `count` particles, in each of so many states that one launch has.
static inline size_t walk_blocks(const KernelConfig *config, size_t count, int states) {
    const size_t tasks = count * (size_t)walk_blocks_each(config, (int)count);
    const size_t limit = blocks_for((size_t)walk_most_blocks(config), states);
    return tasks < limit ? tasks : limit;
}
