// The memory that holds the pair list, and how large it should be. Sizes are in words.
#pragma once

#include "atoms/atoms.h"
#include "kernel/owned.h"
#include "pairs/layout.h"

typedef struct PairListStorage {
    const Atoms *atoms;
    double radius;
    Division division;
    DeviceBuffer segments, pool;
    bool has_list;
} PairListStorage;

// `list` starts zeroed.
Status pair_list_initialize(PairListStorage *list, Owner *owner, const Atoms *atoms, double radius);
// How often the clusters would fill the device, with a warp each.
double pair_list_waves(const PairListStorage *list);
// For the atoms' density, and pairs that cost this many times a plain one. pair_list_reserve must follow.
// So many lists share the device.
void pair_list_divide(PairListStorage *list, double cutoff, double cost, int lists);
// The most that there can be: one for each part of each cluster.
size_t pair_list_first_segments(const PairListStorage *list);

// What is needed: estimated from the atoms' density, and according to the list's counters.
size_t pair_list_estimate(const PairListStorage *list);
size_t pair_list_needed(const uint32_t *counters);
size_t pair_list_capacity(const PairListStorage *list);

// Makes room for a list of this size, unless that is past the limit for lists: then there is no list, and
// every evaluation searches. The device must be idle, and the list be rebuilt afterwards.
Status pair_list_reserve(PairListStorage *list, size_t words);
// The same, and gives back memory that is far more than that.
Status pair_list_resize(PairListStorage *list, size_t words);
// Whether `needed` words nearly fill the room, and reserving `wanted` would change that.
bool pair_list_should_reserve(const PairListStorage *list, size_t needed, size_t wanted);
