// What a stage's time counts as.
#pragma once

typedef enum StageKind {
    STAGE_COPIES, // from OpenMM's positions and to its forces
    STAGE_SORT,
    STAGE_SEARCH,
    STAGE_PAIRS, // with the pruning and the exceptions, which share its kernel
    STAGE_SPREAD,
    STAGE_TRANSFORM,
    STAGE_GATHER,
    STAGE_BONDED, // with OpenMM's bonded kernel, where a step holds that
    STAGE_UPDATE, // with the sums that it reads or makes
    STAGE_COUNT,
} StageKind;
