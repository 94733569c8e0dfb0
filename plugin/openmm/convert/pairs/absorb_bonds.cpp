#include "openmm/convert/pairs/absorb_bonds.h"

#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/pairs/reaction_field.h"
#include "openmm/convert/symbolic/fit.h"
#include "openmm/convert/symbolic/refusal.h"

#include <cmath>
#include <set>
#include <utility>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

bool exceptionsAreInert(const FastNonbondedForce &force) {
    if (force.getNonbondedMethod() != NonbondedForce::CutoffPeriodic || force.getUseFullReactionField() ||
        force.getNumExceptionParameterOffsets() > 0)
        return false;
    for (int i = 0; i < force.getNumExceptions(); i++) {
        const ExceptionEntry entry(force, i);
        if (entry.chargeProduct != 0 || entry.epsilon != 0)
            return false;
    }
    return true;
}

void addToExceptions(FastNonbondedForce &force, const Bonds &bonds, const std::vector<Terms> &coefficients) {
    const std::vector<int> exceptions = exceptionsOf(bonds, force);
    const std::set<int> varying = exceptionsWithLennardJonesOffsets(force);
    for (size_t i = 0; i < exceptions.size(); i++) {
        Terms terms = coefficients[bonds.list[i].kind];
        if (terms == Terms{})
            continue;
        if (varying.count(exceptions[i]) > 0)
            throw Refusal("the exception of one of its pairs depends on a global parameter");
        const ExceptionEntry entry(force, exceptions[i]);
        const Terms own = termsOf({entry.sigma, entry.epsilon});
        terms[C12] += own[C12];
        terms[C6] += own[C6];
        const std::optional<SigmaEpsilon> sum = sigmaEpsilonOf(terms);
        if (!sum)
            throw Refusal("no sigma and epsilon give the energy of one of its pairs");
        force.setExceptionParameters(exceptions[i], entry.first, entry.second, entry.chargeProduct,
                                     sum->sigma, sum->epsilon);
    }
}

bool canAddFullReactionField(const FastNonbondedForce &force) {
    const auto method = force.getNonbondedMethod();
    return (method == NonbondedForce::CutoffPeriodic || method == NonbondedForce::CutoffNonPeriodic) &&
           !force.getUseFullReactionField() && force.getNumParticleParameterOffsets() == 0;
}

// Each kind's multiple of k r^2 - c, which is zero beyond the cutoff. Empty if one is something else.
std::optional<Values> reactionFieldStrengths(const FastNonbondedForce &host, Bonds &bonds) {
    const double cutoff = host.getCutoffDistance(), k = reactionFieldK(host);
    const double c = 1 / cutoff + k * cutoff * cutoff;
    const auto shape = [&](double r) { return Terms{r < cutoff ? k * r * r - c : 0}; };
    Verifier verifier(bonds.energyOf(0), {shape, [&](double) { return Terms{c}; }}, NEAREST_DISTANCE,
                      FARTHEST_DISTANCE, bonds.kinds.size());
    Values strengths;
    for (size_t kind = 0; kind < bonds.kinds.size(); kind++) {
        // A bond from a particle to itself is at this distance.
        strengths.push_back(bonds.energyOf(kind).evaluate({0})[0] / -c);
        if (!verifier.matches({strengths.back()}))
            return std::nullopt;
    }
    return strengths;
}

// The bonds must cover each particle and each exception with its charges, and nothing else.
void checkFullReactionField(const FastNonbondedForce &host, const Bonds &bonds, const Values &strengths) {
    std::map<ParticlePair, double> uncovered;
    for (const Bonds::Bond &bond : bonds.list)
        uncovered[bond.particles] += strengths[bond.kind];

    const double constant = COULOMB_CONSTANT / host.getRelativeDielectric();
    const auto chargeOf = [&](int particle) {
        double charge = 0, sigma = 0, epsilon = 0;
        host.getParticleParameters(particle, charge, sigma, epsilon);
        return charge;
    };
    const auto covers = [&](ParticlePair pair, double share) {
        const double expected = share * constant * chargeOf(pair.first) * chargeOf(pair.second);
        return agree(std::exchange(uncovered[pair], 0), expected);
    };
    bool isComplete = true;
    for (int i = 0; i < host.getNumParticles(); i++)
        isComplete &= covers({i, i}, 0.5);
    for (int i = 0; i < host.getNumExceptions(); i++)
        isComplete &= covers(ExceptionEntry(host, i).particles(), 1);
    for (const auto &[pair, strength] : uncovered)
        isComplete &= strength == 0;
    if (!isComplete)
        throw Refusal("its reaction field is not that of each particle and each excluded pair");
}

} // namespace

bool touchesExceptions(const OpenMM::CustomBondForce &custom, const NonbondedForce &host) {
    const std::map<ParticlePair, int> indices = exceptionIndices(host);
    Values parameters;
    for (int i = 0; i < custom.getNumBonds(); i++) {
        int first = 0, second = 0;
        custom.getBondParameters(i, first, second, parameters);
        if (first == second || indices.count(particlePair(first, second)) > 0)
            return true;
    }
    return false;
}

std::vector<int> exceptionsOf(const Bonds &bonds, const NonbondedForce &host) {
    const std::map<ParticlePair, int> indices = exceptionIndices(host);
    std::vector<int> exceptions;
    for (const Bonds::Bond &bond : bonds.list) {
        const auto found = indices.find(bond.particles);
        if (found == indices.end())
            throw Refusal("some of its pairs are not exceptions of the NonbondedForce");
        exceptions.push_back(found->second);
    }
    return exceptions;
}

std::unique_ptr<FastNonbondedForce> copyForBonds(const FastNonbondedForce &host, const Bonds &bonds) {
    const bool isPeriodic = bonds.force.usesPeriodicBoundaryConditions();
    const bool hostIsPeriodic =
        host.usesPeriodicBoundaryConditions() && host.getExceptionsUsePeriodicBoundaryConditions();
    if (isPeriodic != hostIsPeriodic && !exceptionsAreInert(host))
        throw Refusal("it differs from the NonbondedForce's exceptions in periodicity");
    auto copy = std::make_unique<FastNonbondedForce>(host);
    if (isPeriodic != hostIsPeriodic)
        copy->setExceptionsUsePeriodicBoundaryConditions(isPeriodic);
    return copy;
}

MergedBonds mergeBonds(const FastNonbondedForce &host, Bonds &bonds) {
    checkNotAlchemical(host);
    if (const auto coefficients = bonds.fit(Form())) {
        auto merged = copyForBonds(host, bonds);
        addToExceptions(*merged, bonds, *coefficients);
        return {std::move(merged), "as the Lennard-Jones terms of exceptions"};
    }
    if (canAddFullReactionField(host)) {
        if (const auto strengths = reactionFieldStrengths(host, bonds)) {
            checkFullReactionField(host, bonds, *strengths);
            auto merged = copyForBonds(host, bonds);
            merged->setUseFullReactionField(true);
            return {std::move(merged), "as the reaction field of excluded pairs and of each particle"};
        }
    }
    if (bonds.isPairEnergy(host.getCutoffDistance()))
        throw Refusal("its pairs are switched, shifted or cut off, which exceptions never are");
    throw Refusal(UNKNOWN_FORM);
}

} // namespace fastnb
