// Copies of forces that keep only some particles.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <openmm/CustomBondForce.h>
#include <openmm/CustomNonbondedForce.h>

#include <map>
#include <memory>

namespace fastnb {

// From a particle's index in the System to that in the subset. Both ascend together.
using Selection = std::map<int, int>;

// An Ewald sum becomes a plain cutoff, and couplings join the force's group. Offsets, end states and
// derivatives are left out.
std::unique_ptr<OpenMM::Force> forceSubset(const FastNonbondedForce &force, const Selection &selection);
std::unique_ptr<OpenMM::Force> forceSubset(const OpenMM::CustomNonbondedForce &force,
                                           const Selection &selection);
std::unique_ptr<OpenMM::Force> forceSubset(const OpenMM::CustomBondForce &force, const Selection &selection);

} // namespace fastnb
