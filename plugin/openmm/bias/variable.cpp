#include "openmm/bias/variable.h"

#include <openmm/CustomAngleForce.h>
#include <openmm/CustomBondForce.h>
#include <openmm/CustomCompoundBondForce.h>
#include <openmm/CustomExternalForce.h>
#include <openmm/CustomNonbondedForce.h>
#include <openmm/CustomTorsionForce.h>
#include <openmm/HarmonicAngleForce.h>
#include <openmm/HarmonicBondForce.h>
#include <openmm/PeriodicTorsionForce.h>
#include <openmm/RGForce.h>
#include <openmm/RMSDForce.h>
#include <openmm/internal/CustomCentroidBondForceImpl.h>

#include <numeric>

using namespace OpenMM;

namespace fastnb {
namespace {

using Indices = std::vector<int>;
using Numbers = std::vector<double>;

// Each is computed at every step. For more, a pair list costs less.
constexpr size_t MOST_PAIRS = 1 << 19;

// `readTerm` fills in the corners and the parameters of one.
template <class ReadTerm>
Variable withTerms(Geometry geometry, size_t cornerCount, BiasExpression expression,
                   std::vector<std::string> parameterNames, int count, const ReadTerm &readTerm) {
    Variable variable;
    variable.geometry = geometry;
    variable.cornerCount = cornerCount;
    variable.expression = std::move(expression);
    variable.parameterNames = std::move(parameterNames);
    Indices corners(cornerCount);
    Numbers parameters(variable.parameterNames.size());
    for (int i = 0; i < count; i++) {
        readTerm(i, corners, parameters);
        if (parameters.size() != variable.parameterNames.size())
            throw Error(FASTNB_INVALID, "a term has the wrong number of parameters");
        variable.corners.insert(variable.corners.end(), corners.begin(), corners.end());
        variable.parameters.insert(variable.parameters.end(), parameters.begin(), parameters.end());
    }
    return variable;
}

template <class Force>
std::vector<std::string> namesIn(const Force &force, int count,
                                 const std::string &(Force::*nameOf)(int) const) {
    std::vector<std::string> names(count);
    for (int i = 0; i < count; i++)
        names[i] = (force.*nameOf)(i);
    return names;
}

template <class Force> std::vector<std::string> perBondNames(const Force &force) {
    return namesIn(force, force.getNumPerBondParameters(), &Force::getPerBondParameterName);
}

template <class Force> std::vector<std::string> perParticleNames(const Force &force) {
    return namesIn(force, force.getNumPerParticleParameters(), &Force::getPerParticleParameterName);
}

BiasExpression plain(const char *text) {
    return {text, {}, {}, {}};
}

Variable readAs(const HarmonicBondForce &force, const System & /*system*/) {
    return withTerms(
        Geometry::Distance, 2, plain("k*(r - rest)^2/2"), {"rest", "k"}, force.getNumBonds(),
        [&](int i, Indices &a, Numbers &p) { force.getBondParameters(i, a[0], a[1], p[0], p[1]); });
}

Variable readAs(const HarmonicAngleForce &force, const System & /*system*/) {
    return withTerms(
        Geometry::Angle, 3, plain("k*(theta - rest)^2/2"), {"rest", "k"}, force.getNumAngles(),
        [&](int i, Indices &a, Numbers &p) { force.getAngleParameters(i, a[0], a[1], a[2], p[0], p[1]); });
}

Variable readAs(const PeriodicTorsionForce &force, const System & /*system*/) {
    return withTerms(Geometry::Dihedral, 4, plain("k*(1 + cos(n*theta - phase))"), {"n", "phase", "k"},
                     force.getNumTorsions(), [&](int i, Indices &a, Numbers &p) {
                         int periodicity = 0;
                         force.getTorsionParameters(i, a[0], a[1], a[2], a[3], periodicity, p[1], p[2]);
                         p[0] = periodicity;
                     });
}

Variable readAs(const CustomExternalForce &force, const System & /*system*/) {
    return withTerms(Geometry::Point, 1, BiasExpression::of(force), perParticleNames(force),
                     force.getNumParticles(),
                     [&](int i, Indices &a, Numbers &p) { force.getParticleParameters(i, a[0], p); });
}

Variable readAs(const CustomBondForce &force, const System & /*system*/) {
    return withTerms(Geometry::Distance, 2, BiasExpression::of(force), perBondNames(force),
                     force.getNumBonds(),
                     [&](int i, Indices &a, Numbers &p) { force.getBondParameters(i, a[0], a[1], p); });
}

Variable readAs(const CustomAngleForce &force, const System & /*system*/) {
    return withTerms(
        Geometry::Angle, 3, BiasExpression::of(force),
        namesIn(force, force.getNumPerAngleParameters(), &CustomAngleForce::getPerAngleParameterName),
        force.getNumAngles(),
        [&](int i, Indices &a, Numbers &p) { force.getAngleParameters(i, a[0], a[1], a[2], p); });
}

Variable readAs(const CustomTorsionForce &force, const System & /*system*/) {
    return withTerms(
        Geometry::Dihedral, 4, BiasExpression::of(force),
        namesIn(force, force.getNumPerTorsionParameters(), &CustomTorsionForce::getPerTorsionParameterName),
        force.getNumTorsions(),
        [&](int i, Indices &a, Numbers &p) { force.getTorsionParameters(i, a[0], a[1], a[2], a[3], p); });
}

Variable readAs(const CustomCompoundBondForce &force, const System & /*system*/) {
    return withTerms(Geometry::Particles, force.getNumParticlesPerBond(), BiasExpression::withTables(force),
                     perBondNames(force), force.getNumBonds(),
                     [&](int i, Indices &a, Numbers &p) { force.getBondParameters(i, a, p); });
}

Variable centroidTermsOf(const CustomCentroidBondForce &force) {
    return withTerms(Geometry::Groups, force.getNumGroupsPerBond(), BiasExpression::withTables(force),
                     perBondNames(force), force.getNumBonds(),
                     [&](int i, Indices &a, Numbers &p) { force.getBondParameters(i, a, p); });
}

Variable readAs(const CustomCentroidBondForce &force, const System &system) {
    Variable variable = centroidTermsOf(force);
    std::vector<Numbers> weights;
    if (force.getNumBonds() > 0)
        CustomCentroidBondForceImpl::computeNormalizedWeights(force, system, weights);
    for (size_t i = 0; i < weights.size(); i++) {
        ParticleGroup &group = variable.groups.emplace_back();
        Numbers given;
        force.getGroupParameters(int(i), group.particles, given);
        for (const double weight : weights[i])
            group.weights.insert(group.weights.end(), {0, 0, 0, weight});
    }
    return variable;
}

// No particles mean all, and no reference means zeros.
Variable deviationOf(Indices particles, const std::vector<Vec3> &reference, const System &system) {
    if (particles.empty()) {
        particles.resize(system.getNumParticles());
        std::iota(particles.begin(), particles.end(), 0);
    }
    const double weight = 1 / double(particles.size());
    Vec3 centre;
    for (const int particle : particles) {
        if (particle < 0 || particle >= system.getNumParticles())
            throw Error(FASTNB_INVALID, "the System has no particle " + std::to_string(particle));
        centre += reference.empty() ? Vec3() : reference[particle] * weight;
    }
    Numbers weights;
    for (const int particle : particles) {
        const Vec3 position = reference.empty() ? Vec3() : reference[particle] - centre;
        weights.insert(weights.end(), {position[0], position[1], position[2], weight});
    }
    Variable variable;
    variable.groups.push_back({std::move(particles), std::move(weights)});
    variable.rejectsNaN = !reference.empty();
    return variable;
}

Variable readAs(const RMSDForce &force, const System &system) {
    return deviationOf(force.getParticles(), force.getReferencePositions(), system);
}

Variable readAs(const RGForce &force, const System &system) {
    return deviationOf(force.getParticles(), {}, system);
}

// Two particles that are in both sets of a group are one pair.
Indices pairsOf(const CustomNonbondedForce &force) {
    std::set<std::pair<int, int>> excluded;
    for (int i = 0, first = 0, second = 0; i < force.getNumExclusions(); i++) {
        force.getExclusionParticles(i, first, second);
        excluded.insert(std::minmax(first, second));
    }
    Indices pairs;
    for (int group = 0; group < force.getNumInteractionGroups(); group++) {
        std::set<int> firsts, seconds;
        force.getInteractionGroupParameters(group, firsts, seconds);
        if (pairs.size() / 2 + firsts.size() * seconds.size() > MOST_PAIRS)
            throw Error(FASTNB_LIMIT,
                        "its interaction groups have over " + std::to_string(MOST_PAIRS) + " pairs");
        for (const int first : firsts)
            for (const int second : seconds) {
                const bool isRepeat = first >= second && firsts.count(second) > 0 && seconds.count(first) > 0;
                if (!isRepeat && excluded.count(std::minmax(first, second)) == 0)
                    pairs.insert(pairs.end(), {first, second});
            }
    }
    return pairs;
}

Variable pairTermsOf(const CustomNonbondedForce &force, const Indices &pairs) {
    std::vector<std::string> names;
    for (const char *const suffix : {"1", "2"})
        for (const std::string &name : perParticleNames(force))
            names.push_back(name + suffix);
    Numbers second;
    return withTerms(Geometry::Distance, 2, BiasExpression::withTables(force), std::move(names),
                     int(pairs.size() / 2), [&](size_t i, Indices &a, Numbers &p) {
                         a = {pairs[2 * i], pairs[2 * i + 1]};
                         force.getParticleParameters(a[0], p);
                         force.getParticleParameters(a[1], second);
                         p.insert(p.end(), second.begin(), second.end());
                     });
}

Variable readAs(const CustomNonbondedForce &force, const System & /*system*/) {
    if (force.getNumInteractionGroups() == 0)
        throw Error(FASTNB_UNSUPPORTED, "it has no interaction groups");
    if (force.getNumComputedValues() > 0)
        throw Error(FASTNB_UNSUPPORTED, "it has computed values");
    if (force.usesPeriodicBoundaryConditions() && force.getUseLongRangeCorrection())
        throw Error(FASTNB_UNSUPPORTED, "it has a long-range correction");
    Variable variable = pairTermsOf(force, pairsOf(force));
    if (force.getNonbondedMethod() != CustomNonbondedForce::NoCutoff) {
        variable.cutoff = force.getCutoffDistance();
        if (force.getUseSwitchingFunction())
            variable.switchDistance = force.getSwitchingDistance();
    }
    return variable;
}

// A subclass may have a kernel of its own.
template <class First, class... Others> Variable readOneOf(const Force &force, const System &system) {
    if (typeid(force) == typeid(First))
        return readAs(static_cast<const First &>(force), system);
    if constexpr (sizeof...(Others) > 0)
        return readOneOf<Others...>(force, system);
    throw Error(FASTNB_UNSUPPORTED, "fastnb has no such variable");
}

} // namespace

Variable Variable::read(const Force &force, const System &system) {
    Variable variable =
        readOneOf<HarmonicBondForce, HarmonicAngleForce, PeriodicTorsionForce, CustomExternalForce,
                  CustomBondForce, CustomAngleForce, CustomTorsionForce, CustomCompoundBondForce,
                  CustomCentroidBondForce, CustomNonbondedForce, RMSDForce, RGForce>(force, system);
    // That of an external force only says whether its text has the word periodicdistance.
    variable.isPeriodic = force.usesPeriodicBoundaryConditions();
    return variable;
}

void Variable::update(const Force &force, const System &system) {
    const auto *const pairs = dynamic_cast<const CustomNonbondedForce *>(&force);
    const auto *const centroids = dynamic_cast<const CustomCentroidBondForce *>(&force);
    Variable fresh = pairs != nullptr       ? pairTermsOf(*pairs, corners)
                     : centroids != nullptr ? centroidTermsOf(*centroids)
                                            : read(force, system);
    if (fresh.parameters.size() != parameters.size())
        throw Error(FASTNB_INVALID, "updateParametersInContext: The number of parameters has changed");
    expression.takeTables(std::move(fresh.expression));
    parameters = std::move(fresh.parameters);
    if (geometry == Geometry::None)
        groups = std::move(fresh.groups);
}

} // namespace fastnb
