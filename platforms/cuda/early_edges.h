// The attribute for an early launch may act on every edge that leads to its kernel in a graph. This makes
// some edges early, and leaves those that follow as they are.
#pragma once

#include <cuda.h>
#include <stdbool.h>

// Whether this driver and the headers of the build can do the following.
bool early_edges_exist(void);

// If the stream is being captured, lets its next kernel start early after those that it follows so far.
CUresult early_edges_allow(CUstream stream);
