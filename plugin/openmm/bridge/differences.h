// Finds where a force differs from the model that was made of it.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/internal/ThreadPool.h>

#include <vector>

namespace fastnb {

struct Differences {
    std::vector<int> particles, exceptions;
};

// Both have as many particles and exceptions. `suspects` are the particles that OpenMM has seen being set.
// All exceptions are compared, because it takes no note of one that addException replaces. `pool` may be
// null.
Differences findDifferences(const ModelSpec &next, const ModelSpec &current, Range suspects,
                            OpenMM::ThreadPool *pool);

} // namespace fastnb
