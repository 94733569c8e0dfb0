#include "openmm/convert/symbolic/expression.h"

#include "openmm/convert/symbolic/refusal.h"

#include <lepton/Operation.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

using Lepton::Operation;

namespace fastnb {
namespace {

const std::map<std::string, double> noVariables;
using Arguments = std::array<double, 3>; // no operation or table takes more

bool isPolynomial(const Operation &operation) {
    constexpr double STEEP_POWER = 24;
    switch (operation.getId()) {
    case Operation::CONSTANT:
    case Operation::VARIABLE:
    case Operation::ADD:
    case Operation::SUBTRACT:
    case Operation::MULTIPLY:
    case Operation::NEGATE:
    case Operation::SQUARE:
    case Operation::CUBE:
    case Operation::ADD_CONSTANT:
    case Operation::MULTIPLY_CONSTANT:
        return true;
    case Operation::POWER_CONSTANT: {
        const double power = static_cast<const Operation::PowerConstant &>(operation).getValue();
        return power >= 0 && power <= STEEP_POWER && power == std::floor(power);
    }
    default:
        return false;
    }
}

bool isAlgebraic(const Operation &operation) {
    const Operation::Id id = operation.getId();
    return isPolynomial(operation) || id == Operation::DIVIDE || id == Operation::RECIPROCAL ||
           id == Operation::SQRT || id == Operation::POWER_CONSTANT;
}

} // namespace

Expression::Expression(const Lepton::ParsedExpression &source, std::vector<std::string> parameters)
    : tree(source.optimize()), names(std::move(parameters)) {
    const int root = add(tree.getRootNode());
    if (!nodes[root].ofDistance)
        coefficients.insert(root);
    for (const Node &node : nodes)
        for (const int argument : node.arguments)
            if (node.ofDistance && !nodes[argument].ofDistance && nodes[argument].ofParameters)
                coefficients.insert(argument);
}

int Expression::add(const Lepton::ExpressionTreeNode &source) {
    Node node;
    node.operation = &source.getOperation();
    for (const Lepton::ExpressionTreeNode &child : source.getChildren()) {
        node.arguments.push_back(add(child));
        node.ofDistance |= nodes[node.arguments.back()].ofDistance;
        node.ofParameters |= nodes[node.arguments.back()].ofParameters;
    }
    for (size_t i = 0; i < nodes.size(); i++)
        if (nodes[i].arguments == node.arguments && *nodes[i].operation == *node.operation)
            return static_cast<int>(i);

    if (node.operation->getId() == Operation::VARIABLE) {
        const std::string name = node.operation->getName();
        const auto count = std::count(names.begin(), names.end(), name) + (name == "r" ? 1 : 0);
        if (count != 1)
            throw Refusal("its variable " + name + (count == 0 ? " is not defined" : " is defined twice"));
        node.ofDistance = name == "r";
        node.ofParameters = !node.ofDistance;
        if (node.ofParameters)
            node.parameter = std::find(names.begin(), names.end(), name) - names.begin();
    }
    noteSignals(node);
    nodes.push_back(std::move(node));
    return static_cast<int>(nodes.size()) - 1;
}

void Expression::noteSignals(const Node &node) {
    if (isPolynomial(*node.operation))
        return;
    const auto watch = [&](int watched, int subtracted = -1) {
        const Node &first = nodes[watched], &second = nodes[subtracted < 0 ? watched : subtracted];
        const bool ofParameters = first.ofParameters || second.ofParameters;
        if (first.ofDistance || second.ofDistance)
            signalsByKind[ofParameters].push_back({watched, subtracted});
        if (ofParameters && !isAlgebraic(*node.operation))
            algebraic = false;
    };
    switch (node.operation->getId()) {
    case Operation::DIVIDE:
        return watch(node.arguments[1]);
    case Operation::SELECT:
        return watch(node.arguments[0]);
    case Operation::MIN:
    case Operation::MAX:
        return watch(node.arguments[0], node.arguments[1]);
    case Operation::CUSTOM:
    case Operation::FLOOR:
    case Operation::CEIL:
        // Any detail could hide between two probes.
        if (node.ofDistance)
            throw Refusal("it tabulates or rounds a function of the distance");
        [[fallthrough]];
    default:
        for (const int argument : node.arguments)
            watch(argument);
    }
}

bool Expression::uses(int parameter) const {
    return std::any_of(nodes.begin(), nodes.end(),
                       [&](const Node &node) { return node.parameter == parameter; });
}

void Expression::appendSignature(std::string &signature) const {
    for (const int node : coefficients)
        signature.append(reinterpret_cast<const char *>(&nodes[node].scalar), sizeof(double));
}

void Expression::setParameters(const Values &parameters) {
    for (Node &node : nodes) {
        if (node.ofDistance)
            continue;
        Arguments arguments{};
        for (size_t k = 0; k < node.arguments.size(); k++)
            arguments[k] = nodes[node.arguments[k]].scalar;
        node.scalar = node.parameter >= 0 ? parameters[node.parameter]
                                          : node.operation->evaluate(arguments.data(), noVariables);
    }
}

void Expression::evaluateNode(Node &node, const Values &distances) {
    if (!node.ofDistance)
        return node.values.assign(distances.size(), node.scalar);
    node.values.resize(distances.size());
    const auto combine = [&](auto operation) {
        const Values &left = nodes[node.arguments[0]].values, &right = nodes[node.arguments[1]].values;
        std::transform(left.begin(), left.end(), right.begin(), node.values.begin(), operation);
    };
    switch (node.operation->getId()) {
    case Operation::VARIABLE:
        node.values = distances;
        return;
    case Operation::ADD:
        return combine(std::plus<>());
    case Operation::SUBTRACT:
        return combine(std::minus<>());
    case Operation::MULTIPLY:
        return combine(std::multiplies<>());
    case Operation::DIVIDE:
        return combine(std::divides<>());
    default:
        for (size_t i = 0; i < distances.size(); i++) {
            Arguments arguments{};
            for (size_t k = 0; k < node.arguments.size(); k++)
                arguments[k] = nodes[node.arguments[k]].values[i];
            node.values[i] = node.operation->evaluate(arguments.data(), noVariables);
        }
    }
}

const Values &Expression::evaluate(const Values &distances) {
    for (Node &node : nodes)
        evaluateNode(node, distances);
    return nodes.back().values;
}

double Expression::signalAt(const Signal &signal, size_t point) const {
    return nodes[signal.node].values[point] -
           (signal.subtracted < 0 ? 0 : nodes[signal.subtracted].values[point]);
}

} // namespace fastnb
