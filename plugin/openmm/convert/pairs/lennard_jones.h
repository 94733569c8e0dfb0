// Reads and writes the Lennard-Jones part of a FastNonbondedForce's pairs.
#pragma once

#include "openmm/convert/pairs/classes.h"

#include <optional>

namespace fastnb {

bool hasLennardJones(const FastNonbondedForce &force);
// Throws a Refusal if couplings or end states would act on terms that are added.
void checkNotAlchemical(const OpenMM::NonbondedForce &force);

// With Coulomb's terms left out.
Form readForm(const FastNonbondedForce &force);
void writeForm(FastNonbondedForce &force, const Form &form);

// The result refers to the force, which must outlive it.
ClassPairs readCoefficients(const FastNonbondedForce &force);
// As sigma and epsilon where a mixing rule reproduces them, else as the smallest table. Throws a Refusal.
void writeCoefficients(FastNonbondedForce &force, const ClassPairs &pairs);
void clearPairTable(FastNonbondedForce &force);

// Throws a Refusal.
ClassPairs sumOf(const ClassPairs &left, const ClassPairs &right);

struct SigmaEpsilon {
    double sigma, epsilon;
};

// Throws a Refusal.
SigmaEpsilon lennardJonesOf(const OpenMM::NonbondedForce &force, int particle);
void setLennardJones(FastNonbondedForce &force, int particle, SigmaEpsilon parameters);
SigmaEpsilon mix(FastNonbondedForce::MixingRule rule, SigmaEpsilon first, SigmaEpsilon second);

Terms termsOf(SigmaEpsilon parameters);
// Empty unless C12 and C6 are both positive or both zero, and there is no C4.
std::optional<SigmaEpsilon> sigmaEpsilonOf(const Terms &terms);

} // namespace fastnb
