// Whether a force other than NonbondedForce adds to the molecular pressure.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/Force.h>

namespace fastnb {

// Throws unless the force is known to add nothing.
void checkActsWithinMolecules(const OpenMM::Force &force, const MolecularState &state);

} // namespace fastnb
