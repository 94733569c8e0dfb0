// Lays all biases of a Context out in a few lists, and cuts their work into tasks; see layout.h.
#pragma once

#include "base/owner.h"
#include "bias/bias.h"

typedef enum BiasList {
    // Of doubles.
    WEIGHTS,
    TABLES,
    TERM_PARAMETERS,
    // Of ints.
    SOURCES, // with particles in the place of atoms
    USES,
    PARTIAL_STARTS, // of each variable, and the end
    GROUP_TASKS,
    TERM_TASKS,
    BIAS_TASKS,
    DEVICE_LISTS,
    // The cases of a switch over the formulas, as text, and the body of each.
    TERM_CASES = DEVICE_LISTS,
    BIAS_CASES,
    BODIES,
    BIAS_LISTS,
} BiasList;

typedef struct List {
    char *items;
    size_t count, item_bytes;
} List;

typedef struct BiasTasks {
    Owner owner;
    List lists[BIAS_LISTS];
    int partial_count;
} BiasTasks;

// `tasks` starts zeroed, and its owner is released whether or not this succeeds.
Status bias_tasks_make(BiasTasks *tasks, const Bias *biases, size_t count);
