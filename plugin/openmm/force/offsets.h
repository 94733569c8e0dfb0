// A NonbondedForce's parameter offsets, as lists.
#pragma once

#include <openmm/NonbondedForce.h>

#include <string>
#include <vector>

namespace fastnb {

struct OffsetEntry {
    int index = 0; // among the offsets
    std::string parameter;
    int target = 0;
    double charge = 0, sigma = 0, epsilon = 0;

    bool movesLennardJones() const { return sigma != 0 || epsilon != 0; }
};

template <class Getter>
std::vector<OffsetEntry> readOffsets(const OpenMM::NonbondedForce &force, int count, Getter get) {
    std::vector<OffsetEntry> offsets(count);
    for (int i = 0; i < count; i++) {
        auto &[index, parameter, target, charge, sigma, epsilon] = offsets[i];
        index = i;
        (force.*get)(i, parameter, target, charge, sigma, epsilon);
    }
    return offsets;
}

inline std::vector<OffsetEntry> particleOffsetsOf(const OpenMM::NonbondedForce &force) {
    return readOffsets(force, force.getNumParticleParameterOffsets(),
                       &OpenMM::NonbondedForce::getParticleParameterOffset);
}

inline std::vector<OffsetEntry> exceptionOffsetsOf(const OpenMM::NonbondedForce &force) {
    return readOffsets(force, force.getNumExceptionParameterOffsets(),
                       &OpenMM::NonbondedForce::getExceptionParameterOffset);
}

} // namespace fastnb
