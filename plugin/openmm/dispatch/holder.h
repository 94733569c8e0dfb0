// How the inner Context of a CustomCVForce reports to whoever computes its forces in its place.
#pragma once

#include <openmm/Force.h>

#include <functional>

namespace fastnb {

// In any other Context, both are empty.
struct Holder {
    std::function<void()> beforeUse; // of the particles, or an evaluation
    std::function<void(const OpenMM::Force &)> afterUpdate;

    void noteUse() const {
        if (beforeUse)
            beforeUse();
    }

    void noteUpdate(const OpenMM::Force &force) const {
        if (afterUpdate)
            afterUpdate(force);
    }
};

} // namespace fastnb
