// A hash table of indices. Its user keeps the keys, and compares them.
#pragma once

#include "base/owner.h"

typedef struct Lookup {
    int *entries; // an index plus one; zero for none
    size_t mask;
} Lookup;

// With room for this many.
Status lookup_initialize(Lookup *lookup, Owner *owner, size_t count);

// A key's indices lie from this entry on, among others, and end before the first entry that is zero. The key
// is a whole number of words.
int *lookup_first(const Lookup *lookup, const void *key, size_t bytes);

static inline int *lookup_next(const Lookup *lookup, const int *entry) {
    return lookup->entries + ((size_t)(entry - lookup->entries + 1) & lookup->mask);
}
