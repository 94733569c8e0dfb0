#include "base/index_set.h"

#include <stdlib.h>

Status index_set_initialize(IndexSet *set, Owner *owner, int bound) {
    TRY(OWN_ARRAY(owner, set->items, bound));
    return OWN_ARRAY(owner, set->contains, bound);
}

static int compare_indices(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

const int *find_index(const int *indices, int count, int index) {
    return count > 0 ? bsearch(&index, indices, (size_t)count, sizeof index, compare_indices) : NULL;
}
