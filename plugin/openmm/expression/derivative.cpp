#include "openmm/expression/derivative.h"

#include "openmm/expression/algebra.h"

#include <algorithm>
#include <cmath>

namespace fastnb {
namespace {

// Whether dividing by `divisor` brings no new denominator but an input that is never zero.
bool isDivisible(const Graph &graph, const Monomial &monomial, const Monomial &divisor) {
    return std::all_of(divisor.powers.begin(), divisor.powers.end(), [&](const auto &factor) {
        const auto found = monomial.powers.find(factor.first);
        return (graph[factor.first].op == Op::Input && graph.isRegrouped(factor.first)) ||
               (found != monomial.powers.end() && found->second / factor.second >= 1);
    });
}

// That of (s/r)^n is better as a multiple of (s/r)^n itself, which is needed anyway.
NodeId ofIntegerPower(Graph &graph, NodeId base, int exponent, NodeId slope) {
    Monomial result = {double(exponent), {}};
    result.multiply(graph, slope);
    if (isDivisible(graph, result, Monomial().multiply(graph, base)))
        return result.multiply(graph, base, -1).raise(graph, base, exponent).build(graph);
    return result.raise(graph, base, exponent - 1).build(graph);
}

// Of a function of one argument, by that argument.
NodeId outerDerivative(Graph &graph, NodeId id) {
    const Node node = graph[id];
    const NodeId x = node.arguments[0];
    const auto oneLessSquare = [&](NodeId of) {
        return graph.make(Op::Subtract, graph.constant(1), power(graph, of, 2));
    };
    const auto gaussian = [&] { return graph.make(Op::Exp, graph.make(Op::Negate, power(graph, x, 2))); };
    switch (node.op) {
    case Op::Negate:
        return graph.constant(-1);
    case Op::ToFloat:
        return graph.constant(1);
    case Op::Sqrt:
        return product(graph, {power(graph, id, -1)}, 0.5);
    case Op::Exp:
        return id;
    case Op::Log:
        return divide(graph, graph.constant(1), x);
    case Op::Sin:
        return graph.make(Op::Cos, x);
    case Op::Cos:
        return graph.make(Op::Negate, graph.make(Op::Sin, x));
    case Op::Tan:
        return add(graph, power(graph, id, 2), 1);
    case Op::Asin:
        return power(graph, oneLessSquare(x), -0.5);
    case Op::Acos:
        return graph.make(Op::Negate, power(graph, oneLessSquare(x), -0.5));
    case Op::Atan:
        return power(graph, add(graph, power(graph, x, 2), 1), -1);
    case Op::Sinh:
        return graph.make(Op::Cosh, x);
    case Op::Cosh:
        return graph.make(Op::Sinh, x);
    case Op::Tanh:
        return oneLessSquare(id);
    case Op::Erf:
        return product(graph, {gaussian()}, M_2_SQRTPI);
    case Op::Erfc:
        return product(graph, {gaussian()}, -M_2_SQRTPI);
    case Op::Abs:
        return graph.make(Op::Select, graph.make(Op::Step, x), graph.constant(1), graph.constant(-1));
    default: // constant in pieces
        return graph.constant(0);
    }
}

// From the derivatives of the node's arguments.
NodeId chainRule(Graph &graph, NodeId id, const std::array<NodeId, 3> &slopes) {
    const Node node = graph[id];
    const auto [a, b, c] = node.arguments;
    const auto [da, db, dc] = slopes;
    const auto sum = [&](std::initializer_list<NodeId> left, double sign,
                         std::initializer_list<NodeId> right) {
        const NodeId leftProduct = product(graph, left);
        return factoredSum(graph, leftProduct, product(graph, right, sign));
    };
    switch (node.op) {
    case Op::Add:
        return factoredSum(graph, da, db);
    case Op::Subtract:
        return sum({da}, -1, {db});
    case Op::Multiply:
        return sum({da, b}, 1, {a, db});
    case Op::Divide:
        if (!graph.regroups()) // a square of the divisor might leave a float's range
            return graph.make(Op::Divide, sum({da}, -1, {id, db}), b);
        return sum({da, power(graph, b, -1)}, -1, {a, db, power(graph, b, -2)});
    case Op::IntegerPower:
        return ofIntegerPower(graph, a, node.index, da);
    case Op::Power:
        return sum({b, graph.make(Op::Power, a, add(graph, b, -1)), da}, 1, {id, graph.make(Op::Log, a), db});
    case Op::Atan2: {
        const NodeId aSquared = power(graph, a, 2);
        const NodeId norm = power(graph, graph.make(Op::Add, aSquared, power(graph, b, 2)), -1);
        return sum({b, da, norm}, -1, {a, db, norm});
    }
    case Op::Min:
    case Op::HostMin:
        return graph.make(Op::Select, graph.make(Op::Step, graph.make(Op::Subtract, a, b)), db, da);
    case Op::Max:
    case Op::HostMax:
        return graph.make(Op::Select, graph.make(Op::Step, graph.make(Op::Subtract, a, b)), da, db);
    case Op::Select:
        return graph.make(Op::Select, a, db, dc);
    default:
        return product(graph, {outerDerivative(graph, id), da});
    }
}

} // namespace

NodeId derivative(Graph &graph, NodeId function, NodeId variable) {
    const NodeId zero = graph.constant(0);
    std::vector<NodeId> known(function + 1, zero);
    for (const NodeId id : graph.reach({function})) {
        const Node node = graph[id];
        std::array<NodeId, 3> slopes = {};
        std::transform(node.arguments.begin(), node.arguments.end(), slopes.begin(),
                       [&](NodeId argument) { return argument == NO_NODE ? zero : known[argument]; });
        if (id == variable)
            known[id] = graph.constant(1);
        else if (slopes != std::array{zero, zero, zero})
            known[id] = chainRule(graph, id, slopes);
        if (graph.isConstant(known[id], 0)) // of either sign
            known[id] = zero;
    }
    return known[function];
}

} // namespace fastnb
