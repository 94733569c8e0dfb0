// What a CustomNonbondedForce with interaction groups computes, in the engine's terms.
#pragma once

#include "openmm/convert/alchemy/soft_core.h"
#include "openmm/convert/pairs/pair_energy.h"

namespace fastnb {

class SoftPairs {
public:
    // Verifies the form for one pair of particles. Throws a Refusal.
    SoftPairs(const OpenMM::CustomNonbondedForce &force, int particleCount);

    // Those of the particle's pair with itself. Throws a Refusal.
    SigmaEpsilon ownParameters(int particle);
    // Throws a Refusal unless each pair of the two subsets has the sigma and epsilon that `host` gives it.
    void verify(const FastNonbondedForce &host, int subset1, int subset2);

    const OpenMM::CustomNonbondedForce &force;
    NamedCoupling core; // without its subsets and force group

private:
    double range() const;

    PairEnergy energy;
    std::map<int, SigmaEpsilon> own; // by class
};

} // namespace fastnb
