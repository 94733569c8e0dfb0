// What format version 2 adds: subsets, couplings, end states and derivatives.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <openmm/serialization/SerializationNode.h>

namespace fastnb {

bool holdsAlchemy(const OpenMM::SerializationNode &node);

void writeAlchemy(const FastNonbondedForce &force, OpenMM::SerializationNode &node);
// The force already has its particles and exceptions.
void readAlchemy(const OpenMM::SerializationNode &node, FastNonbondedForce &force);

} // namespace fastnb
