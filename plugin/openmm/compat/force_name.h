// OpenMM writes a force's default name when it is first asked for, and threads may make Contexts of one
// System at once.
#pragma once

#include <openmm/Force.h>

#include <mutex>

namespace fastnb {

inline std::string nameOf(const OpenMM::Force &force) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return force.getName();
}

} // namespace fastnb
