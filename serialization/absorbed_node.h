// What accelerate put into a force, in XML. It changes no energy, so a reader may pass over it.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <openmm/serialization/SerializationNode.h>

namespace fastnb {

// Each does nothing where there is nothing. The force must have passed checkLaterEdits.
void writeAbsorbed(const FastNonbondedForce &force, OpenMM::SerializationNode &node);
// Once the rest of the force is read.
void readAbsorbed(const OpenMM::SerializationNode &node, FastNonbondedForce &force);

} // namespace fastnb
