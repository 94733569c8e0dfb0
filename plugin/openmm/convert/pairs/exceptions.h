// The exceptions of a NonbondedForce, by their particles.
#pragma once

#include "openmm/force/offsets.h"

#include <openmm/NonbondedForce.h>

#include <algorithm>
#include <map>
#include <set>

namespace fastnb {

using ParticlePair = std::pair<int, int>; // ascending

inline ParticlePair particlePair(int first, int second) {
    return {std::min(first, second), std::max(first, second)};
}

struct ExceptionEntry {
    int first = 0, second = 0;
    double chargeProduct = 0, sigma = 0, epsilon = 0;

    ExceptionEntry(const OpenMM::NonbondedForce &force, int index) {
        force.getExceptionParameters(index, first, second, chargeProduct, sigma, epsilon);
    }
    ParticlePair particles() const { return particlePair(first, second); }
};

inline std::map<ParticlePair, int> exceptionIndices(const OpenMM::NonbondedForce &force) {
    std::map<ParticlePair, int> indices;
    for (int i = 0; i < force.getNumExceptions(); i++)
        indices.emplace(ExceptionEntry(force, i).particles(), i);
    return indices;
}

inline std::set<int> exceptionsWithLennardJonesOffsets(const OpenMM::NonbondedForce &force) {
    std::set<int> targets;
    for (const OffsetEntry &offset : exceptionOffsetsOf(force))
        if (offset.movesLennardJones())
            targets.insert(offset.target);
    return targets;
}

} // namespace fastnb
