// What a CustomNonbondedForce computes, in the engine's terms.
#pragma once

#include "convert/pairs/classes.h"
#include "convert/symbolic/expression.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

struct RecognizedPairs {
    Form form;
    bool hasCorrection = false, isZero = false;
    ClassPairs coefficients;
    std::vector<Values> classParameters; // those that the energy uses; the others are zero
};

// For a force without interaction groups. The result is verified for the pairs of allClassPairs. Throws a
// Refusal.
RecognizedPairs recognizePairs(const OpenMM::CustomNonbondedForce &force, int particleCount);

} // namespace fastnb
