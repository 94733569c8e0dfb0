// Generated code gives what Lepton and the Reference platform's tables give.
#include "host_dialect.h"
#include "openmm/custom/custom_model.h"
#include "random_force.h"
#include "support/check.h"

#include <ReferenceTabulatedFunction.h>
#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

using namespace fastnb;
using OpenMM::CustomNonbondedForce;

namespace {

class Oracle {
public:
    explicit Oracle(const CustomNonbondedForce &force) : force(force) {
        for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
            functions[force.getTabulatedFunctionName(i)] =
                owned.emplace_back(OpenMM::createReferenceTabulatedFunction(force.getTabulatedFunction(i)))
                    .get();
        for (int i = 0; i < force.getNumGlobalParameters(); i++)
            variables[force.getGlobalParameterName(i)] = force.getGlobalParameterDefaultValue(i);
        const int first = force.getNumInteractionGroups() > 0 ? 1 : 0;
        setParticle(first, "1");
        setParticle(1 - first, "2");

        energy = parse(force.getEnergyFunction());
        slope = energy.differentiate("r").optimize();
        for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++)
            derivatives.push_back(energy.differentiate(force.getEnergyParameterDerivativeName(i)).optimize());
    }

    std::vector<double> at(double r) {
        variables["r"] = r;
        const double width = force.getCutoffDistance() - force.getSwitchingDistance();
        const double t =
            force.getUseSwitchingFunction() ? fmax(r - force.getSwitchingDistance(), 0) / width : 0;
        const double count = std::max(force.getNumInteractionGroups(), 1);
        const double fade = count * (1 - 10 * pow(t, 3) + 15 * pow(t, 4) - 6 * pow(t, 5));
        const double fadeSlope = count * (-30 * pow(t, 2) + 60 * pow(t, 3) - 30 * pow(t, 4)) / width;
        const double plain = energy.evaluate(variables);
        std::vector<double> values = {fade * plain,
                                      -(fade * slope.evaluate(variables) + fadeSlope * plain) / r};
        for (const Lepton::ParsedExpression &derivative : derivatives)
            values.push_back(fade * derivative.evaluate(variables));
        return values;
    }

private:
    Lepton::ParsedExpression parse(const std::string &text) const {
        return Lepton::Parser::parse(text, functions).optimize();
    }

    void setParticle(int particle, const std::string &suffix) {
        std::vector<double> parameters;
        force.getParticleParameters(particle, parameters);
        variables["a"] = variables["a" + suffix] = parameters[0];
        variables["b"] = variables["b" + suffix] = parameters[1];
        if (force.getNumComputedValues() > 0) {
            std::string name, text;
            force.getComputedValueParameters(0, name, text);
            variables[name + suffix] = parse(text).evaluate(variables);
        }
    }

    const CustomNonbondedForce &force;
    std::vector<std::unique_ptr<Lepton::CustomFunction>> owned;
    std::map<std::string, Lepton::CustomFunction *> functions;
    std::map<std::string, double> variables;
    Lepton::ParsedExpression energy, slope;
    std::vector<Lepton::ParsedExpression> derivatives;
};

// Returns how many values were compared.
int checkSeed(int seed) {
    const auto force = randomForce(seed);
    const InteractionGroups groups(*force);
    CustomModel model(*force, periodicityOfTables(*force), groups, 1);
    if (isInWrittenOrder(seed))
        model.takeWrittenOrder();
    const std::vector<double> globals = model.deviceGlobals(
        {force->getGlobalParameterDefaultValue(0), force->getGlobalParameterDefaultValue(1)});
    const double *const tables = model.tables.entries().data();
    std::vector<double> values[2];
    bool hasInert = false;
    model.setParticles(*force, 0, 1, [&](int particle, const double *parameters, bool isInert) {
        values[particle].resize(model.code.valueCount);
        compiledCode[seed].particle(parameters, globals.data(), tables, values[particle].data());
        hasInert = hasInert || isInert;
    });

    Oracle oracle(*force);
    int compared = 0;
    for (const double r : {0.2371, 0.5519, 0.9137, 1.2713, 1.5557}) {
        const CustomTerm term =
            compiledCode[seed].pair(r * r, 1 / r, values[0].data(), values[1].data(), globals.data(), tables);
        const double actual[] = {term.energy, term.force, term.derivatives[0], term.derivatives[1]};
        const std::vector<double> expected = oracle.at(r), nearby = oracle.at(r * (1 + 1e-12));
        for (size_t i = 0; i < expected.size() && std::isfinite(expected[0]); i++) {
            if (!std::isfinite(expected[i] + nearby[i]))
                continue;
            const double tolerance = 1e-9 * (1 + fabs(expected[i])) + fabs(nearby[i] - expected[i]);
            if (!(fabs(actual[i] - expected[i]) <= tolerance) || (hasInert && expected[i] != 0))
                FAIL("seed %d, %s: output %zu at %g is %.17g, not %.17g", seed,
                     force->getEnergyFunction().c_str(), i, r, actual[i], expected[i]);
            compared += expected[i] != 0;
        }
    }
    return compared;
}

} // namespace

int main() {
    int compared = 0;
    for (int seed = 0; seed < RANDOM_FORCE_COUNT; seed++)
        compared += checkSeed(seed);
    printf("%d values that are not zero agree\n", compared);
    CHECK(compared > 5 * RANDOM_FORCE_COUNT);
}
