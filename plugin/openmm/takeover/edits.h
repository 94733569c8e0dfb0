// What updateParametersInContext carries from a NonbondedForce to a copy of it.
#pragma once

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/force/offsets.h"

#include <utility>
#include <vector>

namespace fastnb {

// For each exception, whether it has no terms. No update may give it any.
std::vector<bool> findPureExclusions(const OpenMM::NonbondedForce &force);

class Edits {
public:
    // Of the exceptions, the offsets and the globals' defaults. Throws if they are no update of the copy's.
    Edits(const OpenMM::NonbondedForce &force, const OpenMM::NonbondedForce &copy,
          const std::vector<bool> &pureExclusions);

    void addParticle(int index, ParticleRow row) { particles.emplace_back(index, row); }
    // Swaps them with the copy's values, so a second call undoes the first.
    void exchange(OpenMM::NonbondedForce &copy);

private:
    void addExceptions(const OpenMM::NonbondedForce &force, const OpenMM::NonbondedForce &copy,
                       const std::vector<bool> &pureExclusions);

    std::vector<std::pair<int, ParticleRow>> particles;
    std::vector<std::pair<int, ExceptionRow>> exceptions;
    std::vector<OffsetEntry> particleOffsets, exceptionOffsets;
    std::vector<double> defaults;
};

// Throws an update's error unless the two are equal.
void checkSameCount(const std::string &what, int before, int now);

} // namespace fastnb
