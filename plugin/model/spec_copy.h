// Gives a model its own copy of the arrays that its spec points to.
#pragma once

#include "model/cache.h"

// After a failure the copy still has to be freed.
Status spec_copy_create(ModelSpec *spec, SpecCopy *copy);
void spec_copy_free(SpecCopy *copy);

// `from` may be `to`, and NULL if there is nothing to copy.
void copy_elements(void *to, const void *from, int count, size_t size);
