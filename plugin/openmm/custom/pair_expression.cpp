#include "openmm/custom/pair_expression.h"

#include "openmm/expression/translation.h"

#include <lepton/CustomFunction.h>
#include <lepton/Operation.h>
#include <lepton/ParsedExpression.h>
#include <lepton/Parser.h>

#include <algorithm>
#include <deque>

using Lepton::ExpressionTreeNode;
using Lepton::Operation;
using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

class Reader {
public:
    Reader(const CustomNonbondedForce &force, const Tables &tables, PairExpression &expression,
           Outside outside)
        : force(force), tables(tables), expression(expression), graph(expression.graph), outside(outside) {
        for (int i = 0; i < force.getNumTabulatedFunctions(); i++) {
            const std::string &name = force.getTabulatedFunctionName(i);
            tableNames.define(name, i);
            functions[name] = &placeholders.emplace_back(int(tables.shape(i).axes.size()));
        }
    }

    NodeId readEnergy() {
        Names<NodeId> ofParticle;
        for (size_t i = 0; i < expression.globals.size(); i++)
            ofParticle.define(expression.globals[i], graph.variable(Op::Global, int(i)));
        Names<NodeId> ofPair = ofParticle;
        ofPair.define("r", graph.variable(Op::Distance));
        const auto define = [&](const std::string &name, NodeId value) {
            ofParticle.define(name, value);
            ofPair.define(name + "1", value);
            ofPair.define(name + "2", graph.mirror(value));
        };
        for (int i = 0; i < force.getNumPerParticleParameters(); i++)
            define(force.getPerParticleParameterName(i), graph.variable(Op::First, i));
        for (int i = 0; i < force.getNumComputedValues(); i++) {
            std::string name, text;
            force.getComputedValueParameters(i, name, text);
            define(name, read(text, ofParticle));
        }
        return read(force.getEnergyFunction(), ofPair);
    }

private:
    // Lepton's own simplifications are part of what an expression means: 0*x is 0 even where x is NaN.
    NodeId read(const std::string &text, const Names<NodeId> &names) {
        return read(Lepton::Parser::parse(text, functions).optimize().getRootNode(), names);
    }

    NodeId read(const ExpressionTreeNode &tree, const Names<NodeId> &names) {
        const Operation &operation = tree.getOperation();
        if (operation.getId() == Operation::VARIABLE)
            return names[operation.getName()];
        std::vector<NodeId> arguments;
        for (const ExpressionTreeNode &child : tree.getChildren())
            arguments.push_back(read(child, names));
        if (operation.getId() == Operation::CUSTOM)
            return tables.lookUp(graph, tableNames[operation.getName()], arguments, outside);
        arguments.resize(3, NO_NODE);
        return translate(graph, operation, arguments[0], arguments[1], arguments[2]);
    }

    const CustomNonbondedForce &force;
    const Tables &tables;
    const PairExpression &expression;
    Graph &graph;
    const Outside outside;
    Names<int> tableNames;
    std::deque<Lepton::PlaceholderFunction> placeholders;
    std::map<std::string, Lepton::CustomFunction *> functions;
};

} // namespace

PairExpression::PairExpression(const CustomNonbondedForce &force, const Tables &tables)
    : parameterCount(force.getNumPerParticleParameters()),
      cutoff(force.getNonbondedMethod() == CustomNonbondedForce::NoCutoff ? 0 : force.getCutoffDistance()) {
    const auto placeOf = [&](const std::string &name) {
        return size_t(std::find(globals.begin(), globals.end(), name) - globals.begin());
    };
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        if (placeOf(force.getGlobalParameterName(i)) == globals.size())
            globals.push_back(force.getGlobalParameterName(i));
    for (int i = 0; i < force.getNumEnergyParameterDerivatives(); i++) {
        const std::string &name = force.getEnergyParameterDerivativeName(i);
        const NodeId variable = graph.variable(Op::Global, int(placeOf(name)));
        if (std::count(derivativeVariables.begin(), derivativeVariables.end(), variable) > 0)
            throw Error(FASTNB_UNSUPPORTED, "it asks twice for the derivative by '" + name + "'");
        derivativeVariables.push_back(variable);
    }
    if (cutoff != 0 && force.getUseSwitchingFunction())
        switchDistance = force.getSwitchingDistance();

    energy = Reader(force, tables, *this, Outside::Zero).readEnergy();
    if (force.usesPeriodicBoundaryConditions() && force.getUseLongRangeCorrection())
        tailEnergy = force.getNumTabulatedFunctions() == 0
                         ? energy
                         : Reader(force, tables, *this, Outside::Nearest).readEnergy();
}

} // namespace fastnb
