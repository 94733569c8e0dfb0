// The part of a force that absorbing changes: the Lennard-Jones terms of its pairs, and how they end.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <memory>

namespace fastnb {

// A force with nothing else, which is cheap to copy.
using PairTerms = std::unique_ptr<FastNonbondedForce>;

PairTerms pairTermsOf(const OpenMM::NonbondedForce &force);
void writePairTerms(const OpenMM::NonbondedForce &terms, FastNonbondedForce &force);

// In the settings that a kernel's update does not look at.
bool endAlike(const OpenMM::NonbondedForce &left, const OpenMM::NonbondedForce &right);

} // namespace fastnb
