// Turns CustomNonbondedForces with interaction groups into couplings. Each function may throw a Refusal.
#pragma once

#include "openmm/convert/alchemy/recognize_soft_pairs.h"

#include <memory>

namespace fastnb {

// The two must treat their pairs alike, and the host must be able to take couplings.
void checkSoftAgreement(const SoftPairs &pairs, const FastNonbondedForce &host);

// A copy of the host that also computes the forces, with each of which it agrees. They go together, since a
// particle that gets its epsilon back has it towards all others.
std::unique_ptr<FastNonbondedForce> mergeSoftPairs(const FastNonbondedForce &host,
                                                   const std::vector<SoftPairs *> &forces);

// Null if the two particles' subsets have none.
const NamedCoupling *couplingOf(const FastNonbondedForce &force, int first, int second);
// Whether a coupling scales an exception between the two, or moves it to another force group.
bool isTakenOver(const FastNonbondedForce &force, int first, int second);

} // namespace fastnb
