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
