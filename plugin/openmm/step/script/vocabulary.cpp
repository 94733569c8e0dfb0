#include "openmm/step/script/vocabulary.h"

using Lepton::ExpressionTreeNode;
using Lepton::Operation;

namespace fastnb {
namespace {

constexpr int FORCE_GROUPS = 32;

Triple broadcast(NodeId id) {
    return {id, id, id};
}

[[noreturn]] void refuseFunction(const std::string &name) {
    throw Error(FASTNB_UNSUPPORTED, "it calls the function '" + name + "'");
}

} // namespace

Vocabulary::Vocabulary(const OpenMM::CustomIntegrator &integrator,
                       const std::map<std::string, double> &parameters, Precision precision)
    : firstParameter(FIRST_GLOBAL_VARIABLE + integrator.getNumGlobalVariables()), precision(precision) {
    defineGlobal("dt", STEP_SIZE, true);
    globals.define("uniform", graph.variable(Op::Global, GLOBAL_UNIFORM));
    globals.define("gaussian", graph.variable(Op::Global, GLOBAL_GAUSSIAN));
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
    perDofs.define("m", broadcast(graph.variable(Op::First, 3 * MASS)));
    definePerDof("gaussian", GAUSSIAN, false);
    definePerDof("uniform", UNIFORM, false);
    for (int i = 0; i < integrator.getNumPerDofVariables(); i++)
        definePerDof(integrator.getPerDofVariableName(i), FIRST_VARIABLE + i, true);
}

void Vocabulary::defineGlobal(const std::string &name, int slot, bool isTarget) {
    globals.define(name, graph.variable(Op::Global, slot));
    perDofs.define(name, broadcast(graph.variable(Op::Global, slot)));
    if (isTarget)
        globalTargets.define(name, slot);
}

void Vocabulary::definePerDof(const std::string &name, int quantity, bool isTarget) {
    const auto along = [&](int axis) { return graph.variable(Op::First, 3 * quantity + axis); };
    perDofs.define(name, {along(0), along(1), along(2)});
    if (isTarget)
        perDofTargets.define(name, quantity);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
NodeId Vocabulary::readGlobal(const ExpressionTreeNode &tree) {
    const Operation &operation = tree.getOperation();
    if (operation.getId() == Operation::VARIABLE)
        return globals[operation.getName()];
    if (operation.getId() == Operation::CUSTOM)
        refuseFunction(operation.getName());
    Triple arguments = broadcast(NO_NODE);
    for (size_t i = 0; i < tree.getChildren().size(); i++)
        arguments.at(i) = readGlobal(tree.getChildren()[i]);
    return translate(graph, operation, arguments[0], arguments[1], arguments[2]);
}

// A division takes a GPU many times as long as a product.
NodeId Vocabulary::quotient(NodeId numerator, NodeId denominator) {
    if (denominator == graph.variable(Op::First, 3 * MASS))
        return graph.make(Op::Multiply, numerator, graph.variable(Op::First, 3 * INVERSE_MASS));
    if (graph.dependsOn(numerator, ON_FIRST) && !graph.dependsOn(denominator, ON_FIRST))
        return graph.make(Op::Multiply, numerator, graph.make(Op::Reciprocal, denominator));
    return graph.make(Op::Divide, numerator, denominator);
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
    refuseFunction(name);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression
Triple Vocabulary::readPerDof(const ExpressionTreeNode &tree) {
    const Operation &operation = tree.getOperation();
    if (operation.getId() == Operation::VARIABLE)
        return perDofs[operation.getName()];
    if (operation.getId() == Operation::CUSTOM && operation.getName() == "deriv")
        refuseFunction(operation.getName());
    std::vector<Triple> arguments;
    for (const ExpressionTreeNode &child : tree.getChildren())
        arguments.push_back(readPerDof(child));
    if (operation.getId() == Operation::CUSTOM)
        return callFunction(operation.getName(), arguments);
    arguments.resize(3, broadcast(NO_NODE));
    Triple result = {};
    for (int axis = 0; axis < 3; axis++)
        result[axis] =
            operation.getId() == Operation::DIVIDE
                ? quotient(arguments[0][axis], arguments[1][axis])
                : translate(graph, operation, arguments[0][axis], arguments[1][axis], arguments[2][axis]);
    return result;
}

} // namespace fastnb
