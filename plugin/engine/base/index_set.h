// Indices below a bound, each at most once, in the order in which they came.
#pragma once

#include "base/owner.h"

#include <stdbool.h>

typedef struct IndexSet {
    int *items, count;
    bool *contains;
} IndexSet;

// `set` starts zeroed.
Status index_set_initialize(IndexSet *set, Owner *owner, int bound);

static inline void index_set_add(IndexSet *set, int index) {
    if (!set->contains[index])
        set->items[set->count++] = index;
    set->contains[index] = true;
}

// Costs in proportion to its size.
static inline void index_set_clear(IndexSet *set) {
    while (set->count > 0)
        set->contains[set->items[--set->count]] = false;
}

// In an ascending array; NULL if it is not there.
const int *find_index(const int *indices, int count, int index);
