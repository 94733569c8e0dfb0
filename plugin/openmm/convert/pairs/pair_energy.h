// A CustomNonbondedForce's energy between two classes of particles.
#pragma once

#include "openmm/convert/pairs/classes.h"
#include "openmm/convert/symbolic/fit.h"

#include <openmm/CustomNonbondedForce.h>

namespace fastnb {

// Throws a Refusal.
void checkPairSettings(const OpenMM::CustomNonbondedForce &force);

class PairEnergy {
public:
    // Throws a Refusal.
    explicit PairEnergy(const OpenMM::CustomNonbondedForce &force);

    Expression &between(int first, int second);
    // In both orders: the platforms differ in which particle they call the first.
    bool matches(int first, int second, const Terms &coefficients, Verifier &verifier);
    // As allClassPairs, but of the pairs with the same energy it tests only the first.
    bool allDistinctPairs(const std::function<bool(int, int)> &holds);

    Expression expression;
    Numbering<Values> classes;
    std::vector<int> classOf;

private:
    Values usedValues(const OpenMM::CustomNonbondedForce &force, int particle) const;
};

} // namespace fastnb
