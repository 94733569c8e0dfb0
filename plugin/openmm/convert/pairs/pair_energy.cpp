#include "openmm/convert/pairs/pair_energy.h"

#include "openmm/convert/symbolic/refusal.h"

#include <lepton/CustomFunction.h>
#include <lepton/Parser.h>
#include <openmm/reference/ReferenceTabulatedFunction.h>

#include <cmath>
#include <unordered_set>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

Lepton::ParsedExpression parse(const CustomNonbondedForce &force, const std::string &text) {
    std::vector<std::unique_ptr<Lepton::CustomFunction>> owners;
    std::map<std::string, Lepton::CustomFunction *> functions;
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++) {
        owners.emplace_back(OpenMM::createReferenceTabulatedFunction(force.getTabulatedFunction(i)));
        functions[force.getTabulatedFunctionName(i)] = owners.back().get();
    }
    return Lepton::Parser::parse(text, functions);
}

std::vector<std::string> parameterNames(const CustomNonbondedForce &force) {
    std::vector<std::string> names(force.getNumPerParticleParameters());
    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        names[i] = force.getPerParticleParameterName(i);
    return names;
}

// A particle's parameters and then its computed values, first with the suffix 1 and then with 2.
std::vector<std::string> variableNames(const CustomNonbondedForce &force) {
    std::vector<std::string> names;
    for (const char *const suffix : {"1", "2"}) {
        for (const std::string &name : parameterNames(force))
            names.push_back(name + suffix);
        for (int i = 0; i < force.getNumComputedValues(); i++) {
            std::string name, text;
            force.getComputedValueParameters(i, name, text);
            names.push_back(name + suffix);
        }
    }
    return names;
}

} // namespace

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

PairEnergy::PairEnergy(const CustomNonbondedForce &force)
    : expression(parse(force, force.getEnergyFunction()), variableNames(force)) {
    std::vector<Lepton::ParsedExpression> computed;
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        std::string name, text;
        force.getComputedValueParameters(i, name, text);
        computed.push_back(parse(force, text));
    }
    for (int i = 0; i < force.getNumParticles(); i++)
        classOf.push_back(classes(usedValues(force, i, computed)));
}

Expression &PairEnergy::between(int first, int second) {
    both = classes.keys[first];
    both.insert(both.end(), classes.keys[second].begin(), classes.keys[second].end());
    expression.setParameters(both);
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

Values PairEnergy::usedValues(const CustomNonbondedForce &force, int particle,
                              const std::vector<Lepton::ParsedExpression> &computed) const {
    Values values;
    force.getParticleParameters(particle, values);
    if (values.size() != static_cast<size_t>(force.getNumPerParticleParameters()))
        throw Refusal("particle " + std::to_string(particle) + " has the wrong number of parameters");
    std::map<std::string, double> variables;
    for (int i = 0; i < force.getNumPerParticleParameters() && !computed.empty(); i++)
        variables[force.getPerParticleParameterName(i)] = values[i];
    for (const Lepton::ParsedExpression &value : computed)
        values.push_back(value.evaluate(variables));

    const int count = static_cast<int>(values.size());
    for (int i = 0; i < count; i++) {
        if (!expression.uses(i) && !expression.uses(count + i))
            values[i] = 0;
        if (!std::isfinite(values[i]))
            throw Refusal("particle " + std::to_string(particle) + " has a parameter that is not finite");
    }
    return values;
}

} // namespace fastnb
