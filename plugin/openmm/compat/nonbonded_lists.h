// A NonbondedForce's own lists. Reading them in place needs no copy, and is several times as fast as its
// getters.
#pragma once

#include <openmm/NonbondedForce.h>

#include <algorithm>

namespace fastnb {

struct ParticleRow {
    double charge, sigma, epsilon;
};

struct ExceptionRow {
    int first, second;
    double chargeProduct, sigma, epsilon;

    bool hasTerms() const { return chargeProduct != 0 || epsilon != 0; }
};

// Each is valid until the force gains an entry.
const ParticleRow *particleRowsOf(const OpenMM::NonbondedForce &force);
const ExceptionRow *exceptionRowsOf(const OpenMM::NonbondedForce &force);

// How many exceptions stock's update sees, if the Context knows so many. It overlooks added ones that are
// zero.
inline int countExceptionsInUpdate(const OpenMM::NonbondedForce &force, int known) {
    for (int i = known; i < force.getNumExceptions(); i++)
        if (exceptionRowsOf(force)[i].hasTerms())
            return force.getNumExceptions();
    return std::min(known, force.getNumExceptions());
}

} // namespace fastnb
