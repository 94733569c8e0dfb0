// What a CustomNonbondedForce computes, in the engine's terms.
#pragma once

#include "openmm/convert/pairs/classes.h"
#include "openmm/convert/symbolic/expression.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

struct RecognizedPairs {
    Form form;
    bool hasCorrection = false;
    ClassPairs coefficients;
    std::vector<Values> classParameters; // those that the energy uses; the others are zero
};

constexpr int ANY_CLASS_COUNT = std::numeric_limits<int>::max();
constexpr size_t THOROUGH = 1, BRIEF = 128;

struct Effort {
    int maxClasses; // more are refused
    // Divides the number of evenly spread distances, down to that of a large table. Those around each place
    // where the energy can change abruptly are always tested.
    size_t thinning;
};

// The result is verified for the pairs of allClassPairs. Throws a Refusal.
RecognizedPairs recognizePairs(const OpenMM::CustomNonbondedForce &force, Effort effort);

} // namespace fastnb
