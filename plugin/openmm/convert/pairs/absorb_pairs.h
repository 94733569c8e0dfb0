// Puts a CustomNonbondedForce's terms into a private FastNonbondedForce.
#pragma once

#include "openmm/convert/pairs/recognize_pairs.h"

#include <memory>
#include <optional>

namespace fastnb {

// Empty unless its terms are of a known form, and act on the NonbondedForce's pairs.
std::optional<RecognizedPairs> recognizeAbsorbable(const OpenMM::CustomNonbondedForce &custom,
                                                   const OpenMM::NonbondedForce &nonbonded, Effort effort);

// Each of the others may throw a Refusal.

// Its Lennard-Jones terms must end at its cutoff, and depend on no global parameter.
void checkTakesPairs(const OpenMM::NonbondedForce &nonbonded);

// A copy of the force that also computes these absorbable pairs.
std::unique_ptr<FastNonbondedForce> mergePairs(const FastNonbondedForce &nonbonded,
                                               const RecognizedPairs &pairs);

// A force with the Custom force's name, group, method and exclusions that computes it alone.
std::unique_ptr<FastNonbondedForce> replacePairs(const OpenMM::CustomNonbondedForce &custom,
                                                 const RecognizedPairs &pairs);

} // namespace fastnb
