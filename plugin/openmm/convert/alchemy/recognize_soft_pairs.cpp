#include "openmm/convert/alchemy/recognize_soft_pairs.h"

#include "openmm/convert/alchemy/soft_core_verifier.h"

#include <tuple>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

constexpr size_t MAX_VERIFIED_PAIRS = 100000;
constexpr double MAX_CORRECTED_POWER = 12;

const CustomNonbondedForce &checked(const CustomNonbondedForce &force, int particleCount) {
    checkPairSettings(force, particleCount);
    return force;
}

// A class whose particles interact with each other.
int findExample(PairEnergy &energy) {
    Globals halves;
    for (const std::string &name : energy.expression.usedGlobals())
        halves[name] = 0.5;
    energy.expression.setGlobals(halves);
    for (int i = 0; i < energy.classes.count(); i++)
        if (energy.between(i, i).evaluate({0.4321})[0] != 0)
            return i;
    throw Refusal(UNKNOWN_FORM);
}

using Kind = std::tuple<int, double, double>; // the class in the Custom force; the host's sigma and epsilon

std::set<Kind> kindsIn(const FastNonbondedForce &host, const std::vector<int> &classOf, int subset) {
    std::set<Kind> kinds;
    const std::vector<int> &subsets = additionsOf(host).subsets;
    for (size_t i = 0; i < subsets.size(); i++)
        if (subsets[i] == subset) {
            const SigmaEpsilon parameters = lennardJonesOf(host, static_cast<int>(i));
            kinds.emplace(classOf[i], parameters.sigma, parameters.epsilon);
        }
    return kinds;
}

} // namespace

SoftPairs::SoftPairs(const CustomNonbondedForce &force, int particleCount)
    : force(checked(force, particleCount)), energy(force) {
    const int example = findExample(energy);
    Expression &expression = energy.between(example, example);
    core = probeSoftCore(expression);
    core.isCorrected = force.getUseLongRangeCorrection() && force.usesPeriodicBoundaryConditions();
    const std::optional<SigmaEpsilon> pair = fitAtFullStrength(expression, core);
    if (!pair || !SoftCoreVerifier(expression, core, defaultsOf(force), range(), 1).matchesThroughout(*pair))
        throw Refusal(UNKNOWN_FORM);
    // OpenMM's integral overflows single precision, and ends the process if it then fails to converge.
    if (core.isCorrected && shapeOf(core, defaultsOf(force)).power > MAX_CORRECTED_POWER)
        throw Refusal("its soft core's power is too high for OpenMM's long-range correction to be verified");
}

double SoftPairs::range() const {
    const bool hasCutoff = force.getNonbondedMethod() != CustomNonbondedForce::NoCutoff;
    return hasCutoff && !core.isCorrected ? force.getCutoffDistance() : FARTHEST_DISTANCE;
}

SigmaEpsilon SoftPairs::ownParameters(int particle) {
    const int kind = energy.classOf[particle];
    if (own.count(kind) == 0) {
        const std::optional<SigmaEpsilon> fitted = fitAtFullStrength(energy.between(kind, kind), core);
        if (!fitted)
            throw Refusal("no sigma and epsilon give the soft core of particle " + std::to_string(particle));
        own[kind] = *fitted;
    }
    return own[kind];
}

void SoftPairs::verify(const FastNonbondedForce &host, int subset1, int subset2) {
    const std::set<Kind> left = kindsIn(host, energy.classOf, subset1);
    const std::set<Kind> right = kindsIn(host, energy.classOf, subset2);
    const size_t count = left.size() * right.size();
    if (count > MAX_VERIFIED_PAIRS)
        throw Refusal("the soft cores have " + std::to_string(count) + " kinds of pair, too many to verify");

    SoftCoreVerifier verifier(energy.expression, core, defaultsOf(force), range(), count);
    for (const auto &[first, sigma1, epsilon1] : left)
        for (const auto &[second, sigma2, epsilon2] : right) {
            const SigmaEpsilon pair = mix(host.getMixingRule(), {sigma1, epsilon1}, {sigma2, epsilon2});
            for (const auto &[one, other] : {std::pair(first, second), std::pair(second, first)}) {
                energy.between(one, other);
                if (!verifier.matches(pair))
                    throw Refusal("a soft core's sigma and epsilon are not those that the NonbondedForce's "
                                  "particles and mixing rule would give");
            }
        }
}

} // namespace fastnb
