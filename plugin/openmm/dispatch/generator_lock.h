// OpenMM's barostats and CustomIntegrators draw from one generator for the whole process, which has no lock.
// A thread that steps Contexts beside other threads holds this one, except during evaluations and a
// barostat's launches, which draw nothing and take nearly all the time.
#pragma once

#include <mutex>
#include <thread>

namespace fastnb {

class GeneratorLock {
public:
    explicit GeneratorLock(std::mutex &mutex) : lock(mutex, std::defer_lock) {}

    // Nobody holds it for as long as a sleeping thread takes to wake.
    void hold(bool isWanted) {
        while (isWanted && !lock.owns_lock() && !lock.try_lock())
            std::this_thread::yield();
        if (!isWanted && lock.owns_lock())
            lock.unlock();
    }

private:
    std::unique_lock<std::mutex> lock;
};

} // namespace fastnb
