// Compares an expression with a soft core, over the distance and over every global parameter.
#pragma once

#include "openmm/convert/alchemy/soft_core.h"

#include <cstdint>

namespace fastnb {

// Each method takes the expression with the per-particle or per-bond parameters that it has at the time.
class SoftCoreVerifier {
public:
    // `defaults` has the global parameters of both. About `pairCount` pairs will follow. Throws a Refusal.
    SoftCoreVerifier(Expression &expression, NamedCoupling core, Globals defaults, double end,
                     size_t pairCount);

    // At a few values of the global parameters.
    bool matches(SigmaEpsilon pair);
    // Across their ranges, and at the ends of those.
    bool matchesThroughout(SigmaEpsilon pair);

private:
    bool matchesAt(const Globals &globals, SigmaEpsilon pair, Verifier &distances);
    Globals scattered();
    Values valuesToTry(const std::string &name, SigmaEpsilon pair);

    Expression &expression;
    NamedCoupling core;
    Globals defaults;
    std::set<std::string> varied;
    double end;
    Verifier sparse;
    uint64_t draws = 0;
};

} // namespace fastnb
