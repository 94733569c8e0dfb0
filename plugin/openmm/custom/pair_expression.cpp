#include "openmm/custom/pair_expression.h"

#include "openmm/compat/tabulated_functions.h"

#include <lepton/CustomFunction.h>
#include <lepton/Parser.h>

#include <algorithm>
#include <deque>

using OpenMM::CustomNonbondedForce;

namespace fastnb {

std::vector<bool> periodicityOfTables(const CustomNonbondedForce &force) {
    std::vector<bool> isPeriodic(force.getNumTabulatedFunctions());
    for (size_t i = 0; i < isPeriodic.size(); i++)
        isPeriodic[i] = isPeriodicTable(force.getTabulatedFunction(int(i)));
    return isPeriodic;
}

Tables readTables(const CustomNonbondedForce &force, const std::vector<bool> &isPeriodic) {
    Tables tables;
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++)
        tables.add(readTable(force.getTabulatedFunction(i), isPeriodic.at(i)));
    return tables;
}

PairExpression::PairExpression(const CustomNonbondedForce &force, const Tables &tables, bool isInFloats)
    : tables(tables), isInFloats(isInFloats),
      cutoff(force.getNonbondedMethod() == CustomNonbondedForce::NoCutoff ? 0 : force.getCutoffDistance()) {
    for (int i = 0; i < force.getNumPerParticleParameters(); i++)
        parameters.push_back(force.getPerParticleParameterName(i));
    const auto placeOf = [&](const std::string &name) {
        return int(std::find(globals.begin(), globals.end(), name) - globals.begin());
    };
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        if (placeOf(force.getGlobalParameterName(i)) == int(globals.size()))
            globals.push_back(force.getGlobalParameterName(i));
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++) {
        const std::string &name = force.getEnergyParameterDerivativeName(i);
        if (std::count(derivativeGlobals.begin(), derivativeGlobals.end(), placeOf(name)) > 0)
            throw Error(FASTNB_UNSUPPORTED, "it asks twice for the derivative by '" + name + "'");
        derivativeGlobals.push_back(placeOf(name));
    }
    if (cutoff != 0 && force.getUseSwitchingFunction())
        switchDistance = force.getSwitchingDistance();

    std::deque<Lepton::PlaceholderFunction> placeholders;
    std::map<std::string, Lepton::CustomFunction *> functions;
    for (int i = 0; i < force.getNumTabulatedFunctions(); i++) {
        const std::string &name = force.getTabulatedFunctionName(i);
        tableNames.define(name, i);
        functions[name] = &placeholders.emplace_back(int(tables.shape(i).axes.size()));
    }
    for (int i = 0; i < force.getNumComputedValues(); i++) {
        std::string name, text;
        force.getComputedValueParameters(i, name, text);
        computedValues.emplace_back(name, Lepton::Parser::parse(text, functions).optimize());
    }
    energy = Lepton::Parser::parse(force.getEnergyFunction(), functions).optimize();
}

NodeId PairExpression::energyIn(Graph &graph, Semantics semantics) const {
    const auto read = [&](const Lepton::ParsedExpression &expression, const Names<NodeId> &names) {
        const auto lookUp = [&](const Lepton::Operation &operation, const std::vector<NodeId> &arguments) {
            return arguments.empty()
                       ? names[operation.getName()]
                       : tables.lookUp(graph, tableNames[operation.getName()], arguments, semantics);
        };
        return translate(graph, expression.getRootNode(), semantics, lookUp);
    };
    Names<NodeId> ofParticle;
    for (size_t i = 0; i < globals.size(); i++)
        ofParticle.define(globals[i], graph.input(GLOBALS, int(i)));
    Names<NodeId> ofPair = ofParticle;
    ofPair.define("r", graph.input(DISTANCE));
    const auto define = [&](const std::string &name, NodeId value) {
        ofParticle.define(name, value);
        ofPair.define(name + "1", value);
        ofPair.define(name + "2", mirror(graph, value));
    };
    for (size_t i = 0; i < parameters.size(); i++)
        define(parameters[i], graph.input(FIRST, int(i)));
    for (const auto &[name, expression] : computedValues)
        define(name, read(expression, ofParticle));
    return read(energy, ofPair);
}

} // namespace fastnb
