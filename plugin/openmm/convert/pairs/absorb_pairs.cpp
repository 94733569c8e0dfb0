#include "openmm/convert/pairs/absorb_pairs.h"

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/pairs/reaction_field.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/force/offsets.h"

#include <algorithm>

using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

using ParticlePair = std::pair<int, int>; // ascending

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
        pairs.emplace_back(std::minmax(first, second));
        if (pairs.back().first < 0 || pairs.back().second >= custom.getNumParticles() || first == second)
            throw Refusal("its exclusion " + std::to_string(i) + " is invalid");
    }
    std::sort(pairs.begin(), pairs.end());
    if (std::adjacent_find(pairs.begin(), pairs.end()) != pairs.end())
        throw Refusal("it excludes a pair twice");
    return pairs;
}

std::vector<ParticlePair> sortedExclusions(const NonbondedForce &nonbonded) {
    std::vector<ParticlePair> pairs;
    const ExceptionRow *const rows = exceptionRowsOf(nonbonded);
    pairs.reserve(nonbonded.getNumExceptions());
    for (int i = 0; i < nonbonded.getNumExceptions(); i++)
        pairs.emplace_back(std::minmax(rows[i].first, rows[i].second));
    std::sort(pairs.begin(), pairs.end());
    return pairs;
}

// The two must act on the same pairs, but for a shorter cutoff of the Custom force.
void checkAgreement(const CustomNonbondedForce &custom, const NonbondedForce &nonbonded) {
    if (nonbonded.getNumParticles() != custom.getNumParticles())
        throw Refusal("the NonbondedForce has another number of particles");
    if (methodOf(custom) != std::min(nonbonded.getNonbondedMethod(), NonbondedForce::CutoffPeriodic))
        throw Refusal("its method differs from the NonbondedForce's in cutoff or periodicity");
    const double cutoff = custom.getCutoffDistance(), limit = nonbonded.getCutoffDistance();
    if (methodOf(custom) != NonbondedForce::NoCutoff && cutoff > limit && !agree(cutoff, limit))
        throw Refusal("its cutoff is longer than the NonbondedForce's");
    if (sortedExclusions(custom) != sortedExclusions(nonbonded))
        throw Refusal("its exclusions differ from the NonbondedForce's exceptions");
}

// One force has one modifier and one correction for all its terms.
void checkSameTreatment(const FastNonbondedForce &nonbonded, const RecognizedPairs &pairs) {
    const Form own = readForm(nonbonded), &added = pairs.form;
    if (own.modifier != added.modifier || !agree(own.switchDistance, added.switchDistance) ||
        !agree(own.ljCutoff, added.ljCutoff))
        throw Refusal("the NonbondedForce has Lennard-Jones terms with another switch or cutoff");
    if ((nonbonded.getUseDispersionCorrection() && nonbonded.usesPeriodicBoundaryConditions()) !=
        pairs.hasCorrection)
        throw Refusal("the NonbondedForce has Lennard-Jones terms, and only one of the two has a long-range "
                      "correction");
}

void writeLennardJones(FastNonbondedForce &force, const RecognizedPairs &pairs) {
    writeForm(force, pairs.form);
    force.setUseDispersionCorrection(pairs.hasCorrection);
    writeCoefficients(force, pairs.coefficients);
}

} // namespace

std::optional<RecognizedPairs> recognizeAbsorbable(const CustomNonbondedForce &custom,
                                                   const NonbondedForce &nonbonded, Effort effort) {
    std::optional<RecognizedPairs> pairs;
    const auto recognize = [&] {
        checkTakesPairs(nonbonded);
        pairs = recognizePairs(custom, effort);
        checkAgreement(custom, nonbonded);
    };
    if (!nonbonded.getIncludeDirectSpace() || refusalOf(recognize))
        return std::nullopt;
    return pairs;
}

void checkTakesPairs(const NonbondedForce &nonbonded) {
    if (nonbonded.getNonbondedMethod() == NonbondedForce::LJPME)
        throw Refusal("its method is a plain cutoff, but the NonbondedForce's is LJPME");
    for (const OffsetEntry &offset : particleOffsetsOf(nonbonded))
        if (offset.movesLennardJones())
            throw Refusal("the NonbondedForce's Lennard-Jones terms depend on the parameter " +
                          offset.parameter);
}

std::unique_ptr<FastNonbondedForce> mergePairs(const FastNonbondedForce &nonbonded,
                                               const RecognizedPairs &pairs) {
    if (pairs.form.coulombCutoff > 0)
        throw Refusal("it has electrostatic terms of its own beside the NonbondedForce's");
    checkTakesPairs(nonbonded);
    auto merged = std::make_unique<FastNonbondedForce>(nonbonded);
    const ClassPairs &added = pairs.coefficients;
    // CHARMM-GUI's scripts may leave such a force, whose switch can't be told.
    if (allClassPairs(added.classCount,
                      [&](int first, int second) { return added.between(first, second) == Terms{}; }))
        return merged;
    if (hasLennardJones(nonbonded)) {
        checkSameTreatment(nonbonded, pairs);
        writeCoefficients(*merged, sumOf(readCoefficients(nonbonded), added));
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
