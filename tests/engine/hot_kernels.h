// The kernels that take most of a plain PME step's time, in mixed precision.
#pragma once

#include "mock_device.h"
#include "support/check.h"

// A compiler calls this for each kernel that it has seen.
void note_spills(const char *kernel, long bytes);

// Compiles that step's programs, and fails if a hot kernel spills or is missing. Destroys `context`.
void check_hot_kernels(DeviceContext *context);
