// How many threads may serve the Contexts that share a device.
#pragma once

#include <openmm/Context.h>

#include <cstdint>
#include <vector>

namespace fastnb {

constexpr int MOST_CONTEXTS = 4096;

// From 256 to MOST_CONTEXTS. OpenMM starts a pool of threads for each, and aborts if it can't.
int mostContexts();

// As many as are safe, and have a core and a Context each.
size_t threadsFor(const std::vector<OpenMM::Context *> &contexts);

// One thread's members, by their indices.
struct Share {
    std::vector<size_t> convoy, loners; // which are launched together, and each by itself
};

// Gives at most so many shares, for members with these values of StepPath::shapeOfStep.
std::vector<Share> divideAmongThreads(const std::vector<uint64_t> &shapes, size_t threads);

} // namespace fastnb
