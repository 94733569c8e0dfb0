#include "openmm/convert/pairs/absorb_pairs.h"

#include "openmm/convert/pairs/exceptions.h"
#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/pairs/reaction_field.h"
#include "openmm/convert/symbolic/refusal.h"

using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

NonbondedForce::NonbondedMethod methodOf(const CustomNonbondedForce &custom) {
    if (custom.getNonbondedMethod() == CustomNonbondedForce::NoCutoff)
        return NonbondedForce::NoCutoff;
    return custom.usesPeriodicBoundaryConditions() ? NonbondedForce::CutoffPeriodic
                                                   : NonbondedForce::CutoffNonPeriodic;
}

std::vector<ParticlePair> sortedExclusions(const CustomNonbondedForce &custom) {
    std::vector<ParticlePair> pairs;
    for (int i = 0; i < custom.getNumExclusions(); i++) {
        int first = 0, second = 0;
        custom.getExclusionParticles(i, first, second);
        pairs.push_back(particlePair(first, second));
        if (pairs.back().first < 0 || pairs.back().second >= custom.getNumParticles() || first == second)
            throw Refusal("its exclusion " + std::to_string(i) + " is invalid");
    }
    std::sort(pairs.begin(), pairs.end());
    if (std::adjacent_find(pairs.begin(), pairs.end()) != pairs.end())
        throw Refusal("it excludes a pair twice");
    return pairs;
}

std::vector<ParticlePair> sortedExclusions(const NonbondedForce &host) {
    std::vector<ParticlePair> pairs;
    pairs.reserve(host.getNumExceptions());
    for (int i = 0; i < host.getNumExceptions(); i++)
        pairs.push_back(ExceptionEntry(host, i).particles());
    std::sort(pairs.begin(), pairs.end());
    return pairs;
}

void checkOffsets(const NonbondedForce &host) {
    for (const OffsetEntry &offset : particleOffsetsOf(host))
        if (offset.movesLennardJones())
            throw Refusal("the NonbondedForce's Lennard-Jones terms depend on the parameter " +
                          offset.parameter);
}

// One force has one modifier and one correction for all its terms.
void checkSameTreatment(const FastNonbondedForce &host, const RecognizedPairs &pairs) {
    checkSameForm(host, pairs.form);
    if ((host.getUseDispersionCorrection() && host.usesPeriodicBoundaryConditions()) != pairs.hasCorrection)
        throw Refusal("the NonbondedForce has Lennard-Jones terms, and only one of the two has a long-range "
                      "correction");
}

void writeLennardJones(FastNonbondedForce &force, const RecognizedPairs &pairs) {
    writeForm(force, pairs.form);
    force.setUseDispersionCorrection(pairs.hasCorrection);
    writeCoefficients(force, pairs.coefficients);
}

} // namespace

void checkAgreement(const CustomNonbondedForce &custom, const NonbondedForce &host) {
    if (host.getNumParticles() != custom.getNumParticles())
        throw Refusal("the NonbondedForce has another number of particles");
    if (methodOf(custom) != std::min(host.getNonbondedMethod(), NonbondedForce::CutoffPeriodic))
        throw Refusal("its method differs from the NonbondedForce's in cutoff or periodicity");
    const double cutoff = custom.getCutoffDistance(), limit = host.getCutoffDistance();
    if (methodOf(custom) != NonbondedForce::NoCutoff && cutoff > limit && !agree(cutoff, limit))
        throw Refusal("its cutoff is longer than the NonbondedForce's");
    if (sortedExclusions(custom) != sortedExclusions(host))
        throw Refusal("its exclusions differ from the NonbondedForce's exceptions");
}

void checkTakesPairs(const NonbondedForce &host) {
    if (host.getNonbondedMethod() == NonbondedForce::LJPME)
        throw Refusal("its method is a plain cutoff, but the NonbondedForce's is LJPME");
    checkOffsets(host);
    checkNotAlchemical(host);
}

void checkSameForm(const FastNonbondedForce &host, const Form &added) {
    const Form own = readForm(host);
    if (own.modifier != added.modifier || !agree(own.switchDistance, added.switchDistance) ||
        !agree(own.ljCutoff, added.ljCutoff))
        throw Refusal("the NonbondedForce has Lennard-Jones terms with another switch or cutoff");
}

std::unique_ptr<FastNonbondedForce> mergePairs(const FastNonbondedForce &host, const RecognizedPairs &pairs) {
    if (pairs.form.coulombCutoff > 0)
        throw Refusal("it has electrostatic terms of its own beside the NonbondedForce's");
    checkTakesPairs(host);
    auto merged = std::make_unique<FastNonbondedForce>(host);
    if (hasLennardJones(host)) {
        checkSameTreatment(host, pairs);
        writeCoefficients(*merged, sumOf(readCoefficients(host), pairs.coefficients));
    } else {
        writeLennardJones(*merged, pairs);
    }
    return merged;
}

std::unique_ptr<FastNonbondedForce> replacePairs(const CustomNonbondedForce &custom,
                                                 const RecognizedPairs &pairs) {
    auto force = std::make_unique<FastNonbondedForce>();
    force->setName(custom.getName());
    force->setForceGroup(custom.getForceGroup());
    force->setNonbondedMethod(methodOf(custom));
    force->setCutoffDistance(custom.getCutoffDistance());
    for (int i = 0; i < custom.getNumParticles(); i++)
        force->addParticle(0, 1, 0);
    for (const auto &[first, second] : sortedExclusions(custom))
        force->addException(first, second, 0, 1, 0);
    writeLennardJones(*force, pairs);
    if (pairs.form.coulombCutoff > 0)
        writeReactionField(*force, pairs);
    return force;
}

} // namespace fastnb
