// A force notes which particles are set only once a Context has been made of it. One that was not, but has
// the address of a Context's deleted force, passes for that one, with a range that means nothing.
#pragma once

#include <openmm/CustomNonbondedForce.h>
#include <openmm/NonbondedForce.h>

namespace fastnb {

bool tracksChanges(const OpenMM::NonbondedForce &force);
bool tracksChanges(const OpenMM::CustomNonbondedForce &force);

} // namespace fastnb
