#include "base/owner.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct Possession {
    void *resource;
    void (*release)(void *resource);
    struct Possession *earlier;
} Possession;

Status owner_add(Owner *owner, void *resource, void (*release)(void *resource)) {
    for (const Possession *each = owner->latest; each; each = each->earlier)
        if (each->resource == resource && each->release == release)
            return STATUS_OK;
    Possession *added = NULL;
    TRY(ALLOCATE(added, 1));
    *added = (Possession){resource, release, owner->latest};
    owner->latest = added;
    return STATUS_OK;
}

void owner_release(Owner *owner) {
    Possession *next = owner->latest;
    owner->latest = NULL;
    while (next) {
        const Possession each = *next;
        free(next);
        each.release(each.resource);
        next = each.earlier;
    }
}

Status own_memory(Owner *owner, void *pointer, const void *values, size_t count, size_t size) {
    void *memory = NULL;
    TRY(values ? memory_duplicate(&memory, values, count, size) : memory_allocate(&memory, count, size));
    const Status status = owner_add(owner, memory, free);
    if (status == STATUS_OK)
        memcpy(pointer, &memory, sizeof memory);
    else
        free(memory);
    return status;
}
