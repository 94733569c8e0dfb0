#include "model/definition/alchemy.h"

#include <stdlib.h>

static int compare_end_states(const void *left, const void *right) {
    return ((const EndState *)left)->target - ((const EndState *)right)->target;
}

const EndState *find_end_state(const EndState *states, int count, int target) {
    const EndState key = {.target = target};
    return count > 0 ? bsearch(&key, states, (size_t)count, sizeof key, compare_end_states) : NULL;
}
