// A System's forces of one class, or of a subclass of it.
#pragma once

#include <openmm/Force.h>
#include <openmm/System.h>

#include <vector>

namespace fastnb {

template <class Class> std::vector<const Class *> forcesOf(const OpenMM::System &system) {
    std::vector<const Class *> found;
    for (int i = 0; i < system.getNumForces(); i++)
        if (const auto *const force = dynamic_cast<const Class *>(&system.getForce(i)))
            found.push_back(force);
    return found;
}

} // namespace fastnb
