// A CustomBondForce's energy and its bonds.
#pragma once

#include "openmm/convert/pairs/exceptions.h"
#include "openmm/convert/symbolic/expression.h"
#include "openmm/convert/symbolic/form.h"

#include <openmm/CustomBondForce.h>

#include <optional>

namespace fastnb {

class Bonds {
public:
    struct Bond {
        ParticlePair particles;
        int kind; // bonds of one kind have the same parameters
    };

    // Throws a Refusal.
    explicit Bonds(const OpenMM::CustomBondForce &force);

    // These three are for a force without global parameters.
    // Each kind's verified coefficients, at all distances. Empty if one kind is not of that form.
    std::optional<std::vector<Terms>> fit(const Form &form);
    bool areZero();
    // Whether the energy is that of some nonbonded pair, switched or not.
    bool isPairEnergy(double cutoff);

    // The expression with one kind's parameters.
    Expression &energyOf(int kind);

    const OpenMM::CustomBondForce &force;
    std::vector<Bond> list;
    std::vector<Values> kinds; // without any bond, one made-up kind

private:
    Expression expression;
};

} // namespace fastnb
