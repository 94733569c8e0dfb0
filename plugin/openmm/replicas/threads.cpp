#include "openmm/replicas/threads.h"

#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/context_engine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>

using OpenMM::Context;

namespace fastnb {

int mostContexts() {
    constexpr long MOST_POOLED_THREADS = 16384, ALWAYS_ALLOWED = 256;
    const char *const setting = std::getenv("OPENMM_CPU_THREADS");
    const long wanted = setting == nullptr ? 0 : std::strtol(setting, nullptr, 10);
    const long pool = wanted > 0 ? wanted : std::max(1L, sysconf(_SC_NPROCESSORS_ONLN));
    return int(std::clamp<long>(MOST_POOLED_THREADS / pool, ALWAYS_ALLOWED, MOST_CONTEXTS));
}

size_t threadsFor(const std::vector<Context *> &contexts) {
    constexpr int MOST_THREADS = 12;
    cpu_set_t cores;
    const int allowed = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_THREADS;
    int threads = std::min({int(contexts.size()), allowed, MOST_THREADS});
    for (Context *const context : contexts) {
        const StepPath *const path = stepPathOf(implOf(*context));
        threads = std::min(threads, path == nullptr ? 1 : path->mostThreads());
    }
    return size_t(threads);
}

std::vector<Share> divideAmongThreads(const std::vector<uint64_t> &shapes, size_t threads) {
    // More threads save the host time, and more convoys cost the device launches.
    constexpr size_t SMALLEST_CONVOY = 8;
    std::map<uint64_t, std::vector<size_t>> alike;
    for (size_t index = 0; index < shapes.size(); index++)
        alike[shapes[index]].push_back(index);
    std::vector<Share> shares(threads);
    size_t next = 0;
    for (const auto &[shape, members] : alike) {
        const bool formConvoys = shape != 0 && members.size() > 1;
        const size_t parts =
            std::clamp<size_t>(members.size() / (formConvoys ? SMALLEST_CONVOY : 1), 1, threads);
        for (size_t i = 0; i < members.size(); i++) {
            Share &share = shares[(next + i % parts) % threads];
            (formConvoys ? share.convoy : share.loners).push_back(members[i]);
        }
        next += parts;
    }
    shares.resize(std::clamp<size_t>(next, 1, threads));
    return shares;
}

} // namespace fastnb
