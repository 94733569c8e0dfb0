// The last check of a replacement: a few of the System's particles, run on the Reference platform.
#pragma once

#include "openmm/convert/pairs/bonds.h"
#include "openmm/convert/pairs/classes.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

// Each throws a Refusal unless `after` computes the Custom force plus `before`, which may be null.
void checkOnReference(const OpenMM::CustomNonbondedForce &custom, const ClassPairs &classes,
                      const FastNonbondedForce *before, const FastNonbondedForce &after);
void checkOnReference(const Bonds &bonds, const FastNonbondedForce &before, const FastNonbondedForce &after);

// Those that are replaced together.
struct CustomForces {
    std::vector<const OpenMM::CustomNonbondedForce *> pairs;
    std::vector<const OpenMM::CustomBondForce *> bonds;
};

// At the defaults, and at several values of the couplings' lambdas.
void checkOnReference(const CustomForces &customs, const FastNonbondedForce &before,
                      const FastNonbondedForce &after);

} // namespace fastnb
