// How kernels that use surroundings.cl divide their work.
#pragma once

#include "kernel/config.h"

static inline int walk_most_groups(const KernelConfig *config) {
    return 16 * device_info(config->context)->compute_units;
}

// Groups that share one of `count` particles. The cutoff spans about nine columns, and a few particles are
// done soonest with a group for each.
static inline int walk_teams(const KernelConfig *config, int count) {
    const int teams = 1 + walk_most_groups(config) / (count + 1);
    return teams < 9 ? teams : 9;
}
