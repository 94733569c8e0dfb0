#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static _Thread_local long successes_left = -1;

void memory_fail_after(long count) {
    successes_left = count;
}

bool memory_should_fail(void) {
    return successes_left >= 0 && successes_left-- == 0;
}

Status memory_allocate(void *pointer, size_t count, size_t size) {
    void *memory = memory_should_fail() ? NULL : calloc(count > 0 ? count : 1, size);
    memcpy(pointer, &memory, sizeof memory);
    if (!memory)
        return status_fail(STATUS_NO_MEMORY, "out of host memory for %zu elements of %zu bytes", count, size);
    return STATUS_OK;
}

Status memory_duplicate(void *pointer, const void *values, size_t count, size_t size) {
    void *memory = NULL;
    const Status status = memory_allocate(&memory, count, size);
    memcpy(pointer, &memory, sizeof memory);
    if (memory && count > 0)
        memcpy(memory, values, count * size);
    return status;
}
