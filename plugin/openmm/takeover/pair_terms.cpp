#include "openmm/takeover/pair_terms.h"

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/force/additions.h"

using OpenMM::NonbondedForce;

namespace fastnb {

PairTerms pairTermsOf(const NonbondedForce &force) {
    auto terms = std::make_unique<FastNonbondedForce>();
    terms->setNonbondedMethod(force.getNonbondedMethod());
    terms->setCutoffDistance(force.getCutoffDistance());
    for (int i = 0; i < force.getNumParticles(); i++)
        terms->addParticle(0, 1, 0);
    writePairTerms(force, *terms);
    return terms;
}

void writePairTerms(const NonbondedForce &terms, FastNonbondedForce &force) {
    const ParticleRow *const given = particleRowsOf(terms), *const present = particleRowsOf(force);
    for (int i = 0; i < force.getNumParticles(); i++)
        force.setParticleParameters(i, present[i].charge, given[i].sigma, given[i].epsilon);
    force.setUseSwitchingFunction(terms.getUseSwitchingFunction());
    force.setSwitchingDistance(terms.getSwitchingDistance());
    force.setUseDispersionCorrection(terms.getUseDispersionCorrection());
    editAdditions(force) = additionsOf(terms);
}

bool endAlike(const NonbondedForce &left, const NonbondedForce &right) {
    return left.getUseSwitchingFunction() == right.getUseSwitchingFunction() &&
           left.getSwitchingDistance() == right.getSwitchingDistance() &&
           left.getUseDispersionCorrection() == right.getUseDispersionCorrection();
}

} // namespace fastnb
