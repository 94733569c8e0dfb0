// Moves a CustomBondForce's soft cores into the exceptions that a force's couplings act on.
#pragma once

#include "openmm/convert/pairs/bonds.h"

#include <memory>

namespace fastnb {

// A copy of the host that computes the bonds too. A force without bonds must have the energy and the force
// group of some coupling. Throws a Refusal.
std::unique_ptr<FastNonbondedForce> mergeSoftBonds(const FastNonbondedForce &host, Bonds &bonds);

} // namespace fastnb
