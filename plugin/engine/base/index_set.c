#include "base/index_set.h"

#include "base/memory.h"

#include <stdlib.h>

Status index_set_initialize(IndexSet *set, int bound) {
    TRY(ALLOCATE(set->items, bound));
    return ALLOCATE(set->contains, bound);
}

void index_set_release(IndexSet *set) {
    free(set->items);
    free(set->contains);
    *set = (IndexSet){0};
}

static int compare_indices(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

const int *find_index(const int *indices, int count, int index) {
    return count > 0 ? bsearch(&index, indices, (size_t)count, sizeof index, compare_indices) : NULL;
}
