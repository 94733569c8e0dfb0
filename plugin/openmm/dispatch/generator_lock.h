// OpenMM's barostats and CustomIntegrators draw from one generator for the whole process, which has no lock.
// A thread that steps Contexts beside other threads holds this one, except during evaluations, which draw
// nothing and take nearly all the time.
#pragma once

#include <mutex>

namespace fastnb {

class GeneratorLock {
public:
    explicit GeneratorLock(std::mutex &mutex) : lock(mutex, std::defer_lock) {}

    void hold(bool isWanted) {
        if (isWanted && !lock.owns_lock())
            lock.lock();
        else if (!isWanted && lock.owns_lock())
            lock.unlock();
    }

private:
    std::unique_lock<std::mutex> lock;
};

} // namespace fastnb
