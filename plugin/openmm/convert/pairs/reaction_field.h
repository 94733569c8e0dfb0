// Turns the Coulomb terms of a Custom force into charges and dielectrics.
#pragma once

#include "openmm/convert/pairs/recognize_pairs.h"

namespace fastnb {

// Sets the charges and both dielectrics of a force with the same cutoff. Throws a Refusal.
void writeReactionField(FastNonbondedForce &force, const RecognizedPairs &pairs);

} // namespace fastnb
