// The subsets of particles that interaction groups tell apart.
#pragma once

#include <openmm/CustomNonbondedForce.h>

#include <map>
#include <vector>

namespace fastnb {

struct Subsets {
    std::vector<int> of; // one a particle; the largest subset is 0
    int count = 0;
    std::map<std::pair<int, int>, int> covered; // from two subsets, ascending, to the force that acts on them
};

// The forces have the same number of particles. Throws a Refusal.
Subsets findSubsets(const std::vector<const OpenMM::CustomNonbondedForce *> &forces);

} // namespace fastnb
