#include "bonded/lookup.h"

#include <stdint.h>
#include <string.h>

Status lookup_initialize(Lookup *lookup, Owner *owner, size_t count) {
    size_t size = 1;
    while (size <= 2 * count)
        size *= 2;
    lookup->mask = size - 1;
    return OWN_ARRAY(owner, lookup->entries, size);
}

int *lookup_first(const Lookup *lookup, const void *key, size_t bytes) {
    uint64_t hash = 0;
    for (size_t i = 0; i < bytes; i += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const char *)key + i, sizeof word);
        hash = (hash + word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return lookup->entries + (hash & lookup->mask);
}
