// A NonbondedForce's own lists. Reading them in place needs no copy, and is several times as fast as its
// getters.
#pragma once

#include <openmm/NonbondedForce.h>

namespace fastnb {

struct ParticleRow {
    double charge, sigma, epsilon;
};

struct ExceptionRow {
    int first, second;
    double chargeProduct, sigma, epsilon;
};

// Each is valid until the force gains an entry.
const ParticleRow *particleRowsOf(const OpenMM::NonbondedForce &force);
const ExceptionRow *exceptionRowsOf(const OpenMM::NonbondedForce &force);

} // namespace fastnb
