#include "pairs/pair_list_storage.h"

#include "pairs/layout.h"

#include <math.h>

enum { SEGMENT_WORDS = sizeof(Segment) / sizeof(int) };

#define LIST_LIMIT_BYTES 0x1p30
#define LIST_LIMIT_BYTES_PER_ATOM 8192.0
#define LIST_LIMIT_WORDS 0x1p33 // what the device's counter can tell

int pair_list_parts(const PairListStorage *list) {
    return atoms_are_few(list->atoms) ? 4 : 1;
}

size_t pair_list_first_segments(const PairListStorage *list) {
    return (size_t)list->atoms->max_clusters * (size_t)pair_list_parts(list);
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
    const double reach = list->radius + 0.45 * cbrt(CLUSTER_SIZE / atoms->fit.density);
    const double sphere = 4 * PI / 3 * reach * reach * reach;
    const double with_images = atoms->count * fmax(sphere / atoms->fit.volume, 1);
    const double entries =
        fmin(sphere * atoms->fit.density, with_images) / 2 + 28 + 4 * pair_list_parts(list);
    return (size_t)(entries * atoms_cluster_bound(atoms) * atoms->config->tuning.pool_percent / 100);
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
        return STATUS_OK;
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
