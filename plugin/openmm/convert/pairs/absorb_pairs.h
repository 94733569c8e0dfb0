// Moves a CustomNonbondedForce's terms into a FastNonbondedForce. Each function may throw a Refusal.
#pragma once

#include "openmm/convert/pairs/recognize_pairs.h"

#include <memory>

namespace fastnb {

// The two must act on the same pairs, but for a shorter cutoff of the Custom force.
void checkAgreement(const OpenMM::CustomNonbondedForce &custom, const OpenMM::NonbondedForce &host);

// The host's Lennard-Jones terms must end at its cutoff, and depend on no global parameter.
void checkTakesPairs(const OpenMM::NonbondedForce &host);
void checkSameForm(const FastNonbondedForce &host, const Form &added);

// A copy of the host that also computes the Custom force, with which it agrees.
std::unique_ptr<FastNonbondedForce> mergePairs(const FastNonbondedForce &host, const RecognizedPairs &pairs);

// A force with the Custom force's name, group, method and exclusions that computes it alone.
std::unique_ptr<FastNonbondedForce> replacePairs(const OpenMM::CustomNonbondedForce &custom,
                                                 const RecognizedPairs &pairs);

} // namespace fastnb
