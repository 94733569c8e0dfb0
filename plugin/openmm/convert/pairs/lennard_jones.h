// Reads and writes the Lennard-Jones part of a FastNonbondedForce's pairs.
#pragma once

#include "openmm/convert/pairs/classes.h"
#include "openmm/force/additions.h"

namespace fastnb {

bool hasLennardJones(const FastNonbondedForce &force);

// With Coulomb's terms left out.
Form readForm(const FastNonbondedForce &force);
void writeForm(FastNonbondedForce &force, const Form &form);

// The result refers to the force, which must outlive it.
ClassPairs readCoefficients(const FastNonbondedForce &force);
// As sigma and epsilon where a mixing rule reproduces them, else as the smallest table. Throws a Refusal.
void writeCoefficients(FastNonbondedForce &force, const ClassPairs &pairs);

// Throws a Refusal.
ClassPairs sumOf(const ClassPairs &left, const ClassPairs &right);

void setLennardJones(FastNonbondedForce &force, int particle, LennardJones parameters);

} // namespace fastnb
