#include "pairs/pair_list_storage.h"

#include <math.h>

enum { SEGMENT_WORDS = sizeof(Segment) / sizeof(int) };

#define LIST_LIMIT_BYTES 0x1p30
#define LIST_LIMIT_BYTES_PER_ATOM 8192.0
#define LIST_LIMIT_WORDS 0x1p33 // what the device's counter can tell

// A shorter list is not worth a warp of its own.
enum { LEAST_PART = 200 };

// The entries of a cluster's list up to this distance.
static double entries_within(const Atoms *atoms, double distance) {
    const double reach = distance + 0.45 * cbrt(CLUSTER_SIZE / atoms->fit.density);
    const double sphere = 4 * PI / 3 * reach * reach * reach;
    const double with_images = atoms->count * fmax(sphere / atoms->fit.volume, 1);
    return fmin(sphere * atoms->fit.density, with_images) / 2;
}

static int device_warps(const KernelConfig *config) {
    return config->tuning.resident_warps * device_info(config->context)->compute_units;
}

double pair_list_waves(const PairListStorage *list) {
    return (double)list->atoms->count / CLUSTER_SIZE / device_warps(list->atoms->config);
}

// Parts are more work in all. They pay while the device has room for them, and in a short last wave.
void pair_list_divide(PairListStorage *list, double cutoff, double cost, int lists) {
    const Atoms *atoms = list->atoms;
    const KernelConfig *config = atoms->config;
    const double waves = pair_list_waves(list), work = cost * entries_within(atoms, cutoff);
    Division division = {0, 0};
    if (config->tuning.split_bits >= 0)
        division.bits = config->tuning.split_bits;
    else if (atoms_are_few(atoms))
        division.bits = 2;
    else if (config->sharers > 0 || device_info(config->context)->is_cpu)
        division.bits = 0;
    else if (waves > 1 && waves < 1.5)
        division = (Division){device_warps(config) * 19 / 20, 1};
    else
        while (waves * lists <= 1 && division.bits < 2 && work >= LEAST_PART * (2 << division.bits) &&
               waves * lists * (2 << division.bits) <= 2.5)
            division.bits++;
    list->division = division;
}

size_t pair_list_first_segments(const PairListStorage *list) {
    return (size_t)TASK_COUNT(list->division, list->atoms->max_clusters);
}

Status pair_list_initialize(PairListStorage *list, Owner *owner, const Atoms *atoms, double radius) {
    list->atoms = atoms;
    list->radius = radius;
    TRY(own_buffer(owner, atoms->config, (DeviceType){DEVICE_UINT32, 1}, POOL_UNIT, &list->pool));
    return own_buffer(owner, atoms->config, (DeviceType){DEVICE_INT32, 1},
                      pair_list_first_segments(list) * SEGMENT_WORDS, &list->segments);
}

size_t pair_list_estimate(const PairListStorage *list) {
    const Atoms *atoms = list->atoms;
    const double entries = entries_within(atoms, list->radius) + 28;
    const int clusters = atoms_cluster_bound(atoms);
    const double words = entries * clusters + POOL_UNIT / 2.0 * TASK_COUNT(list->division, clusters);
    return (size_t)(words * atoms->config->tuning.pool_percent / 100);
}

size_t pair_list_capacity(const PairListStorage *list) {
    return list->has_list ? list->pool.size : 0;
}

size_t pair_list_needed(const uint32_t *counters) {
    return (size_t)counters[LIST_POOL_USED] * POOL_UNIT;
}

static bool is_within_limit(const PairListStorage *list, size_t words) {
    const Atoms *atoms = list->atoms;
    const double most_bytes = fmin(fmax(LIST_LIMIT_BYTES, LIST_LIMIT_BYTES_PER_ATOM * atoms->count),
                                   (double)device_info(atoms->config->context)->max_buffer_bytes * 0.75);
    return (double)words <= fmin(most_bytes / sizeof(uint32_t), LIST_LIMIT_WORDS);
}

bool pair_list_should_reserve(const PairListStorage *list, size_t needed, size_t wanted) {
    if (is_within_limit(list, wanted))
        return needed + needed / 16 > pair_list_capacity(list);
    return list->has_list && needed > list->pool.size;
}

Status pair_list_reserve(PairListStorage *list, size_t words) {
    list->has_list = false;
    if (!is_within_limit(list, words))
        return device_buffer_reallocate(&list->segments, pair_list_first_segments(list) * SEGMENT_WORDS,
                                        NULL);
    words = words > list->pool.size ? words : list->pool.size;
    const size_t segments = pair_list_first_segments(list) + words / LEAST_LATER_SEGMENT + 1;
    TRY(device_buffer_reallocate(&list->segments, segments * SEGMENT_WORDS, NULL));
    TRY(device_buffer_reallocate(&list->pool, words, NULL));
    list->has_list = true;
    return STATUS_OK;
}

Status pair_list_resize(PairListStorage *list, size_t words) {
    if (4 * (words + POOL_UNIT) < list->pool.size) {
        DeviceBuffer smaller;
        TRY(device_buffer_allocate(list->pool.context, list->pool.type, words + POOL_UNIT, &smaller));
        device_buffer_free(&list->pool);
        list->pool = smaller;
    }
    return pair_list_reserve(list, words);
}
