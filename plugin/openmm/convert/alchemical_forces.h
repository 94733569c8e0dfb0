// Decides, on copies, which Custom forces of an alchemical System become couplings of which host.
#pragma once

#include "openmm/convert/absorption.h"

namespace fastnb {

// Gives a verdict on each CustomNonbondedForce with interaction groups, and on the bonds that go with those
// it absorbs. Returns whether it absorbed any.
bool absorbAlchemicalForces(const OpenMM::System &system, Absorption &plan);

} // namespace fastnb
