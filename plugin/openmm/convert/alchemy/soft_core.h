// Beutler's soft core, and how an expression's global parameters enter it.
#pragma once

#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/symbolic/fit.h"
#include "openmm/force/additions.h"

namespace fastnb {

// The energy is scale * 4 epsilon (y^2 - y), with y = (softness + (r / sigma)^power)^(-6 / power).
struct SoftShape {
    double scale, softness, power;

    Expected at(SigmaEpsilon pair, double distance) const;
};

SoftShape shapeOf(const NamedCoupling &core, const Globals &globals);

// The coupling that the expression is, if it is one, for a pair that interacts. Without a global parameter
// that turns it off, that is plain Lennard-Jones. Nothing is verified.
NamedCoupling probeSoftCore(Expression &expression);

// The pair's sigma and epsilon, from its energy at a lambda of 1. Nothing is verified.
std::optional<SigmaEpsilon> fitAtFullStrength(Expression &expression, const NamedCoupling &core);

} // namespace fastnb
