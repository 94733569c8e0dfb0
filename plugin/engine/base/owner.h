// What an object holds, as a list that one call releases, whether or not the object was made in full.
#pragma once

#include "base/status.h"

#include <stddef.h>

// A zeroed one holds nothing.
typedef struct Owner {
    struct Possession *latest;
} Owner;

// Has `release(resource)` called once, however often this is. Call it before the resource is made, so that a
// failure loses nothing: `release` must accept one that is still zeroed.
Status owner_add(Owner *owner, void *resource, void (*release)(void *resource));

// The latest first. The owner is then empty.
void owner_release(Owner *owner);

// As memory_allocate, and memory_duplicate if there are `values`.
Status own_memory(Owner *owner, void *pointer, const void *values, size_t count, size_t size);

#define OWN_COPY(owner, pointer, values, count)                                                              \
    own_memory(owner, &(pointer), values, (size_t)(count), sizeof *(pointer))
#define OWN_ARRAY(owner, pointer, count) OWN_COPY(owner, pointer, NULL, count)
