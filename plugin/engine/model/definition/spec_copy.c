#include "model/definition/spec_copy.h"

#include <string.h>

void copy_elements(void *to, const void *from, int count, size_t size) {
    if (count > 0 && to != from)
        memcpy(to, from, (size_t)count * size);
}

#define TAKE_OVER(own, given, count)                                                                         \
    do {                                                                                                     \
        TRY(OWN_COPY(owner, own, given, count));                                                             \
        (given) = (own);                                                                                     \
    } while (0)

static Status copy_alchemy(Owner *owner, Alchemy *alchemy, int particle_count, SpecCopy *copy) {
    // Subsets mean nothing without a coupling.
    if (alchemy->subsets && alchemy->coupling_count > 0)
        TAKE_OVER(copy->subsets, alchemy->subsets, particle_count);
    alchemy->subsets = copy->subsets;
    TAKE_OVER(copy->couplings, alchemy->couplings, alchemy->coupling_count);
    TAKE_OVER(copy->particle_ends, alchemy->particle_ends, alchemy->particle_end_count);
    TAKE_OVER(copy->exception_ends, alchemy->exception_ends, alchemy->exception_end_count);
    TAKE_OVER(copy->derivatives, alchemy->derivatives, alchemy->derivative_count);
    return STATUS_OK;
}

static Status copy_table(Owner *owner, PairAdditions *additions, int particle_count, SpecCopy *copy) {
    TAKE_OVER(copy->types, additions->types, additions->mixing == MIXING_TABLE ? particle_count : 0);
    TAKE_OVER(copy->table, additions->table, additions->type_count * additions->type_count);
    return STATUS_OK;
}

Status spec_copy_create(Owner *owner, ModelSpec *spec, SpecCopy *copy) {
    TAKE_OVER(copy->particles, spec->particles, spec->particle_count);
    TAKE_OVER(copy->exceptions, spec->exceptions, spec->exception_count);
    TAKE_OVER(copy->global_defaults, spec->global_defaults, spec->global_count);
    TAKE_OVER(copy->particle_offsets, spec->particle_offsets, spec->particle_offset_count);
    TAKE_OVER(copy->exception_offsets, spec->exception_offsets, spec->exception_offset_count);
    TRY(copy_table(owner, &spec->additions, spec->particle_count, copy));
    return copy_alchemy(owner, &spec->alchemy, spec->particle_count, copy);
}
