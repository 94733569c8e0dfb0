// Host allocation that reports failure as a Status, and the fault injection that tests it.
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

// Zeroed memory for free(); never NULL on success. `pointer` is the address of any object pointer.
Status memory_allocate(void *pointer, size_t count, size_t size);

#define ALLOCATE(pointer, count) memory_allocate(&(pointer), (size_t)(count), sizeof *(pointer))

// The same, with a copy of `values`.
Status memory_duplicate(void *pointer, const void *values, size_t count, size_t size);

// For tests: lets this thread's next `count` allocations succeed and fails the one after. Negative: none.
void memory_fail_after(long count);

// Every allocator, host or device, asks this first.
bool memory_should_fail(void);
