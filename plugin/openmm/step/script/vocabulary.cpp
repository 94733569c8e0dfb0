#include "openmm/step/script/vocabulary.h"

#include "openmm/compat/tabulated_functions.h"
#include "openmm/expression/algebra.h"

#include <algorithm>
#include <cfloat>

using Lepton::ExpressionTreeNode;
using Lepton::Operation;

namespace fastnb {
namespace {

Triple broadcast(NodeId id) {
    return {id, id, id};
}

template <class Function>
Triple alongEachAxis(const std::vector<Triple> &arguments, const Function &function) {
    Triple result = {};
    for (int axis = 0; axis < 3; axis++) {
        std::vector<NodeId> along(arguments.size());
        std::transform(arguments.begin(), arguments.end(), along.begin(),
                       [&](const Triple &each) { return each[axis]; });
        result[axis] = function(along);
    }
    return result;
}

bool isDerivative(const Operation &operation) {
    return operation.getId() == Operation::CUSTOM && operation.getName() == "deriv";
}

Table tableOf(const OpenMM::CustomIntegrator &integrator, int index) {
    const OpenMM::TabulatedFunction &function = integrator.getTabulatedFunction(index);
    return readTable(function, isPeriodicTable(function));
}

} // namespace

Vocabulary::Vocabulary(const OpenMM::CustomIntegrator &integrator,
                       const std::map<std::string, double> &parameters, Precision precision)
    : firstParameter(FIRST_GLOBAL_VARIABLE + integrator.getNumGlobalVariables()),
      firstDerivative(firstParameter + int(parameters.size())), isSingle(precision == PRECISION_SINGLE) {
    defineGlobal("dt", STEP_SIZE, true);
    globals.define("uniform", graph.input(GLOBALS, GLOBAL_UNIFORM));
    globals.define("gaussian", graph.input(GLOBALS, GLOBAL_GAUSSIAN));
    // One computation can name only one force group.
    for (int group = -1; group < FORCE_GROUPS; group++) {
        const std::string suffix = group < 0 ? "" : std::to_string(group);
        defineGlobal("energy" + suffix, ENERGY, false);
        definePerDof("f" + suffix, FORCE, false);
    }
    for (int i = 0; i < integrator.getNumGlobalVariables(); i++)
        defineGlobal(integrator.getGlobalVariableName(i), FIRST_GLOBAL_VARIABLE + i, true);
    for (const auto &[name, value] : parameters) {
        defineGlobal(name, firstParameter + int(parameterNames.size()), true);
        parameterNames.push_back(name);
    }
    definePerDof("x", POSITION, true);
    definePerDof("v", VELOCITY, true);
    perDofs.define("m", broadcast(graph.input(PER_DOF, 3 * MASS)));
    definePerDof("gaussian", GAUSSIAN, false);
    definePerDof("uniform", UNIFORM, false);
    for (int i = 0; i < integrator.getNumPerDofVariables(); i++) {
        definePerDof(integrator.getPerDofVariableName(i), FIRST_VARIABLE + i, true);
        variableNumbers.push_back(graph.constant(i));
    }
    for (const char *const name : {"deriv", "dot", "cross", "vector", "_x", "_y", "_z"})
        tableNames.define(name, -1);
    for (int i = 0; i < integrator.getNumTabulatedFunctions(); i++) {
        tableNames.define(integrator.getTabulatedFunctionName(i), tables.add(tableOf(integrator, i)));
        (void)tableNames[integrator.getTabulatedFunctionName(i)]; // which refuses a name that is taken
    }
}

void Vocabulary::rereadTables(const OpenMM::CustomIntegrator &integrator) {
    for (int i = 0; i < tables.count(); i++) {
        const Table table = tableOf(integrator, i);
        if (!(table.shape == tables.shape(i)))
            throw Error(FASTNB_INVALID,
                        "the tabulated function '" + integrator.getTabulatedFunctionName(i) +
                            "' has changed its size or range since the Context was made; call reinitialize");
        tables.replace(i, table);
    }
}

void Vocabulary::defineGlobal(const std::string &name, int slot, bool isTarget) {
    const NodeId value = graph.input(GLOBALS, slot);
    globals.define(name, value);
    perDofs.define(name, broadcast(isSingle ? graph.make(Op::ToFloat, value) : value));
    if (isTarget)
        globalTargets.define(name, slot);
}

void Vocabulary::definePerDof(const std::string &name, int quantity, bool isTarget) {
    const auto along = [&](int axis) {
        return graph.input(quantity == FORCE ? FORCES : PER_DOF, 3 * quantity + axis);
    };
    perDofs.define(name, {along(0), along(1), along(2)});
    if (isTarget)
        perDofTargets.define(name, quantity);
}

// OpenMM has checked that it is the derivative of an energy.
NodeId Vocabulary::derivativeBy(NodeId parameter) {
    const Node node = graph[parameter];
    if (node.op != Op::Input || node.index < firstParameter || node.index >= firstDerivative)
        throw Error(FASTNB_UNSUPPORTED, "it takes a derivative by what is no parameter of the Context");
    const std::string &name = parameterNames[node.index - firstParameter];
    const auto place =
        std::find(derivativeNames.begin(), derivativeNames.end(), name) - derivativeNames.begin();
    if (size_t(place) == derivativeNames.size())
        derivativeNames.push_back(name);
    return graph.input(GLOBALS, firstDerivative + int(place));
}

NodeId Vocabulary::readGlobal(const ExpressionTreeNode &tree) {
    return translate(
        graph, tree, Semantics::Host, [&](const Operation &operation, const std::vector<NodeId> &arguments) {
            if (isDerivative(operation))
                return derivativeBy(arguments[1]);
            if (operation.getId() == Operation::CUSTOM)
                return tables.lookUp(graph, tableNames[operation.getName()], arguments, Semantics::Host);
            return globals[operation.getName()];
        });
}

// A division takes a GPU many times as long as a product, so a reciprocal that is at hand is used.
NodeId Vocabulary::quotient(NodeId numerator, NodeId denominator) {
    if (denominator == graph.input(PER_DOF, 3 * MASS)) {
        const NodeId inverse = graph.input(PER_DOF, 3 * INVERSE_MASS);
        return graph.dependsOn(numerator, on(FORCES))
                   ? graph.make(Op::Multiply, numerator, inverse)
                   : graph.make(Op::Quotient, numerator, denominator, inverse);
    }
    if (!graph.dependsOn(numerator, ON_ATOMS) || graph.dependsOn(denominator, ON_ATOMS))
        return graph.make(Op::Divide, numerator, denominator);
    // A subnormal number has no reciprocal, so both sides of such a fraction are scaled up.
    const NodeId isNormal = graph.make(Op::Step, add(graph, graph.make(Op::Abs, denominator), -DBL_MIN));
    const NodeId scale = graph.make(Op::Select, isNormal, graph.constant(1), graph.constant(0x1p64));
    const NodeId divisor = multiply(graph, denominator, scale);
    return graph.make(Op::Quotient, multiply(graph, numerator, scale), divisor,
                      graph.make(Op::Reciprocal, divisor));
}

NodeId Vocabulary::apply(const Operation &operation, const std::vector<NodeId> &arguments) {
    if (operation.getId() == Operation::DIVIDE)
        return quotient(arguments[0], arguments[1]);
    const NodeId id = translate(graph, operation, arguments,
                                isSingle ? Semantics::KernelWithFloatConstants : Semantics::Kernel);
    const Node node = graph[id];
    if (node.op != Op::IntegerPower || !graph.dependsOn(id, ON_ATOMS))
        return id;
    const NodeId base = node.index > 0 ? node.arguments[0] : graph.make(Op::Reciprocal, node.arguments[0]);
    return bySquaring(graph, base, std::abs(node.index));
}

Triple Vocabulary::callFunction(const std::string &name, const std::vector<Triple> &arguments) {
    const auto product = [&](int first, int second) {
        return graph.make(Op::Multiply, arguments[0][first], arguments[1][second]);
    };
    const auto minor = [&](int first, int second) {
        return graph.make(Op::Subtract, product(first, second), product(second, first));
    };
    if (name == "dot")
        return broadcast(
            graph.make(Op::Add, graph.make(Op::Add, product(0, 0), product(1, 1)), product(2, 2)));
    if (name == "cross")
        return {minor(1, 2), minor(2, 0), minor(0, 1)};
    if (name == "vector")
        return {arguments[0][0], arguments[1][1], arguments[2][2]};
    if (name == "_x" || name == "_y" || name == "_z")
        return broadcast(arguments[0][name[1] - 'x']);
    return alongEachAxis(arguments, [&](const std::vector<NodeId> &along) {
        return tables.lookUp(graph, tableNames[name], along, Semantics::Kernel);
    });
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
Triple Vocabulary::readPerDof(const ExpressionTreeNode &tree) {
    const Operation &operation = tree.getOperation();
    if (operation.getId() == Operation::VARIABLE)
        return perDofs[operation.getName()];
    if (isDerivative(operation))
        return broadcast(isSingle ? graph.make(Op::ToFloat, readGlobal(tree)) : readGlobal(tree));
    std::vector<Triple> arguments;
    for (const ExpressionTreeNode &child : tree.getChildren())
        arguments.push_back(readPerDof(child));
    if (operation.getId() == Operation::CUSTOM)
        return callFunction(operation.getName(), arguments);
    return alongEachAxis(arguments,
                         [&](const std::vector<NodeId> &along) { return apply(operation, along); });
}

} // namespace fastnb
