// What a CustomNonbondedForce computes, in the engine's terms.
#pragma once

#include "openmm/convert/pairs/classes.h"
#include "openmm/convert/symbolic/expression.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

struct RecognizedPairs {
    Form form;
    bool hasCorrection = false, isZero = false;
    ClassPairs coefficients;
    std::vector<Values> classParameters; // those that the energy uses; the others are zero
};

// For a caller that has another way to compute the force, and little time.
struct Effort {
    int maxClasses = std::numeric_limits<int>::max(); // more are refused
    // Divides the number of evenly spread distances, down to that of a large table. Those around each place
    // where the energy can change abruptly are always tested.
    size_t thinning = 1;
};

// For a force without interaction groups. The result is verified for the pairs of allClassPairs. Throws a
// Refusal.
RecognizedPairs recognizePairs(const OpenMM::CustomNonbondedForce &force, int particleCount,
                               Effort effort = {});

} // namespace fastnb
