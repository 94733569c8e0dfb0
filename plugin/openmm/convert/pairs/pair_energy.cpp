#include "openmm/convert/pairs/pair_energy.h"

#include "openmm/convert/symbolic/refusal.h"

#include <cmath>
#include <unordered_set>

using OpenMM::CustomNonbondedForce;

namespace fastnb {

void checkPairSettings(const CustomNonbondedForce &force) {
    if (force.getNumGlobalParameters() > 0)
        throw Refusal("it has the global parameter " + force.getGlobalParameterName(0));
    if (force.getNumInteractionGroups() > 0)
        throw Refusal("it has interaction groups");
    if (force.getNumParticles() == 0)
        throw Refusal("it has no particles");
    if (force.getNonbondedMethod() == CustomNonbondedForce::NoCutoff)
        return;
    const double cutoff = force.getCutoffDistance(), start = force.getSwitchingDistance();
    if (!(cutoff > 100 * NEAREST_DISTANCE && cutoff < FARTHEST_DISTANCE / 10))
        throw Refusal("its cutoff is out of range");
    if (force.getUseSwitchingFunction() && !(start >= 0 && start < cutoff))
        throw Refusal("its switching distance is not between zero and its cutoff");
}

PairEnergy::PairEnergy(const CustomNonbondedForce &force) : expression(force) {
    for (int i = 0; i < force.getNumParticles(); i++)
        classOf.push_back(classes(usedValues(force, i)));
}

Expression &PairEnergy::between(int first, int second) {
    expression.setParameters(classes.keys[first], classes.keys[second]);
    return expression;
}

bool PairEnergy::matches(int first, int second, const Terms &coefficients, Verifier &verifier) {
    between(first, second);
    if (!verifier.matches(coefficients))
        return false;
    between(second, first);
    return first == second || verifier.matches(coefficients);
}

bool PairEnergy::allDistinctPairs(const std::function<bool(int, int)> &holds) {
    std::unordered_set<std::string> seen;
    std::string signature;
    return allClassPairs(classes.count(), [&](int first, int second) {
        signature.clear();
        between(std::max(first, second), std::min(first, second)).appendSignature(signature);
        between(std::min(first, second), std::max(first, second)).appendSignature(signature);
        return !seen.insert(signature).second || holds(first, second);
    });
}

Values PairEnergy::usedValues(const CustomNonbondedForce &force, int particle) const {
    Values values;
    force.getParticleParameters(particle, values);
    if (values.size() != static_cast<size_t>(force.getNumPerParticleParameters()))
        throw Refusal("particle " + std::to_string(particle) + " has the wrong number of parameters");
    for (size_t i = 0; i < values.size(); i++) {
        if (!expression.uses(int(i)))
            values[i] = 0;
        if (!std::isfinite(values[i]))
            throw Refusal("particle " + std::to_string(particle) + " has a parameter that is not finite");
    }
    return values;
}

} // namespace fastnb
