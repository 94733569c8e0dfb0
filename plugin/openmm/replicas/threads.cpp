#include "openmm/replicas/threads.h"

#include "openmm/compat/context_impl.h"
#include "openmm/dispatch/context_engine.h"

#include <sched.h>

#include <algorithm>

using OpenMM::Context;

namespace fastnb {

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

} // namespace fastnb
