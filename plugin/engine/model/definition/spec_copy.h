// Gives a model its own copy of the arrays that its spec points to.
#pragma once

#include "base/owner.h"
#include "model/definition/spec.h"

#include <stddef.h>

// The arrays that the model's spec points to.
typedef struct SpecCopy {
    Parameters *particles;
    Exception *exceptions;
    double *global_defaults;
    Offset *particle_offsets, *exception_offsets;
    int *types, *subsets, *derivatives;
    PairCoefficients *table;
    Coupling *couplings;
    EndState *particle_ends, *exception_ends;
} SpecCopy;

Status spec_copy_create(Owner *owner, ModelSpec *spec, SpecCopy *copy);

// `from` may be `to`, and NULL if there is nothing to copy.
void copy_elements(void *to, const void *from, int count, size_t size);
