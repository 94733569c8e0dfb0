// Moves a CustomBondForce's terms into a FastNonbondedForce.
#pragma once

#include "openmm/convert/pairs/bonds.h"

#include <memory>

namespace fastnb {

// Whether some bond is on an exception of the host, or from a particle to itself.
bool touchesExceptions(const OpenMM::CustomBondForce &custom, const OpenMM::NonbondedForce &host);

// The index of each bond's exception. Throws a Refusal.
std::vector<int> exceptionsOf(const Bonds &bonds, const OpenMM::NonbondedForce &host);

// A copy of the host whose exceptions measure distances as the bonds do. Throws a Refusal.
std::unique_ptr<FastNonbondedForce> copyForBonds(const FastNonbondedForce &host, const Bonds &bonds);

struct MergedBonds {
    std::unique_ptr<FastNonbondedForce> force; // a copy of the host that computes the bonds too
    const char *how;
};

// The bonds must be plain Lennard-Jones terms on exceptions, or exactly what the full reaction field adds.
// Throws a Refusal.
MergedBonds mergeBonds(const FastNonbondedForce &host, Bonds &bonds);

} // namespace fastnb
