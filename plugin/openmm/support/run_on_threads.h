// Shares work among threads that last only as long as it does.
#pragma once

#include <functional>
#include <future>
#include <vector>

namespace fastnb {

// Calls `work` with each number below `count`, the first on this thread. Once all have ended, it throws what
// the lowest number that failed threw.
inline void runOnThreads(size_t count, const std::function<void(size_t)> &work) {
    std::vector<std::future<void>> others; // each waits for its thread when it is destroyed
    others.reserve(count);
    for (size_t number = 1; number < count; number++)
        others.push_back(std::async(std::launch::async, work, number));
    work(0);
    for (std::future<void> &other : others)
        other.get();
}

} // namespace fastnb
