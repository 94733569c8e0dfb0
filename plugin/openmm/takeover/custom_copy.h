// A CustomNonbondedForce as a Context has it, whatever happens to the user's object between updates.
#pragma once

#include <openmm/CustomNonbondedForce.h>

#include <memory>

namespace fastnb {

std::unique_ptr<OpenMM::CustomNonbondedForce> copyOf(const OpenMM::CustomNonbondedForce &force);

// Another copy, with the force's tables and its parameters of these particles. It is null if those are the
// same already. Throws if the force is no update of the copy.
std::unique_ptr<OpenMM::CustomNonbondedForce> updatedCopy(const OpenMM::CustomNonbondedForce &copy,
                                                          const OpenMM::CustomNonbondedForce &force,
                                                          int firstParticle, int lastParticle);

} // namespace fastnb
