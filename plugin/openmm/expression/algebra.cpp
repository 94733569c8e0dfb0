#include "openmm/expression/algebra.h"

#include <algorithm>
#include <cmath>

namespace fastnb {
namespace {

constexpr int LARGEST_INTEGER_EXPONENT = 1 << 10;

NodeId integerPower(Graph &graph, NodeId base, int exponent) {
    if (exponent == 0)
        return graph.constant(1);
    if (exponent == 1)
        return base;
    const Node inner = graph[base];
    if (graph.regroups() && inner.op == Op::IntegerPower &&
        std::fabs(double(inner.index) * exponent) <= LARGEST_INTEGER_EXPONENT)
        return integerPower(graph, inner.arguments[0], inner.index * exponent);
    return graph.make({Op::IntegerPower, {base, NO_NODE, NO_NODE}, exponent});
}

NodeId join(Graph &graph, NodeId a, NodeId b) {
    return a == NO_NODE ? b : b == NO_NODE ? a : graph.make(Op::Multiply, a, b);
}

NodeId regroup(Graph &graph, Op op, NodeId a, NodeId b) {
    if (graph.isRegrouped(a) || graph.isRegrouped(b)) {
        Monomial monomial;
        monomial.multiply(graph, a).multiply(graph, b, op == Op::Divide ? -1 : 1);
        if (!monomial.hasCancelled && monomial.coefficient != 0)
            return monomial.build(graph);
    }
    return graph.make(op, a, b);
}

} // namespace

Monomial &Monomial::multiply(const Graph &graph, NodeId id, int sign) {
    const Node node = graph[id];
    const auto [a, b, c] = node.arguments;
    if (!graph.regroups() && node.op != Op::Constant)
        return raise(graph, id, sign);
    switch (node.op) {
    case Op::Constant:
        coefficient = sign > 0 ? coefficient * node.value : coefficient / node.value;
        return *this;
    case Op::Negate:
        coefficient = -coefficient;
        return multiply(graph, a, sign);
    case Op::Multiply:
        return multiply(graph, a, sign).multiply(graph, b, sign);
    case Op::Divide:
        return multiply(graph, a, sign).multiply(graph, b, -sign);
    case Op::IntegerPower:
        // The base stays whole: the powers of its factors might overflow.
        return raise(graph, a, sign * node.index);
    default:
        return raise(graph, id, sign);
    }
}

Monomial &Monomial::raise(const Graph &graph, NodeId base, int exponent) {
    int &power = powers[base];
    const bool isNeverZero = graph[base].op == Op::Input && graph.isRegrouped(base);
    hasCancelled = hasCancelled || (power * exponent < 0 && !isNeverZero);
    if ((power += exponent) == 0)
        powers.erase(base);
    return *this;
}

NodeId Monomial::build(Graph &graph) const {
    if (coefficient == 0 || powers.empty())
        return graph.constant(coefficient);
    NodeId shared = NO_NODE, innermost = NO_NODE;
    std::map<Dependence, NodeId> between;
    for (const auto &[base, exponent] : powers) {
        const Dependence classes = graph[base].dependence & ~on(GLOBALS);
        NodeId &tier = graph.isRegrouped(base) ? innermost
                       : classes == 0          ? shared
                                               : between.try_emplace(classes, NO_NODE).first->second;
        tier = join(graph, tier, integerPower(graph, base, exponent));
    }
    const bool onlyNegates = coefficient == -1 && shared == NO_NODE;
    if (coefficient != 1 && !onlyNegates)
        shared = join(graph, graph.constant(coefficient), shared);
    NodeId middle = NO_NODE;
    for (const auto &[classes, tier] : between)
        middle = join(graph, middle, tier);
    const NodeId result = join(graph, join(graph, shared, middle), innermost);
    return onlyNegates ? graph.make(Op::Negate, result) : result;
}

NodeId product(Graph &graph, std::initializer_list<NodeId> factors, double coefficient) {
    Monomial monomial = {coefficient, {}};
    for (const NodeId factor : factors) {
        if (graph.isConstant(factor, 0))
            return factor;
        monomial.multiply(graph, factor);
    }
    return monomial.build(graph);
}

NodeId factoredSum(Graph &graph, NodeId a, NodeId b) {
    if (graph.isConstant(a, 0))
        return b;
    if (graph.isConstant(b, 0))
        return a;
    Monomial left, right, common;
    left.multiply(graph, a);
    right.multiply(graph, b);
    for (const auto &[base, exponent] : left.powers) {
        const auto other = right.powers.find(base);
        if (other != right.powers.end() && (exponent > 0) == (other->second > 0))
            common.raise(graph, base,
                         exponent > 0 ? std::min(exponent, other->second)
                                      : std::max(exponent, other->second));
    }
    for (const auto &[base, exponent] : common.powers) {
        left.raise(graph, base, -exponent);
        right.raise(graph, base, -exponent);
    }
    // Far from 1, the ratio would move the terms out of a float's range.
    const double ratio = left.coefficient / right.coefficient;
    if (std::fabs(ratio) > 1e-3 && std::fabs(ratio) < 1e3) {
        common.coefficient = right.coefficient;
        left.coefficient = ratio;
        right.coefficient = 1;
    }
    const NodeId leftRest = left.build(graph), rightRest = right.build(graph);
    return common.multiply(graph, graph.make(Op::Add, leftRest, rightRest)).build(graph);
}

NodeId multiply(Graph &graph, NodeId a, NodeId b) {
    return graph.isConstant(a, 1) ? b : graph.isConstant(b, 1) ? a : regroup(graph, Op::Multiply, a, b);
}

NodeId divide(Graph &graph, NodeId a, NodeId b) {
    return regroup(graph, Op::Divide, a, b);
}

NodeId add(Graph &graph, NodeId a, double b) {
    return b == 0 ? a : graph.make(Op::Add, a, graph.constant(b));
}

NodeId power(Graph &graph, NodeId base, double exponent) {
    if (std::fabs(exponent) <= LARGEST_INTEGER_EXPONENT && exponent == std::floor(exponent))
        return integerPower(graph, base, int(exponent));
    if (graph.regroups() && std::fabs(exponent) <= LARGEST_INTEGER_EXPONENT &&
        2 * exponent == std::floor(2 * exponent))
        return integerPower(graph, graph.make(Op::Sqrt, base), int(2 * exponent));
    return graph.make(Op::Power, base, graph.constant(exponent));
}

// NOLINTNEXTLINE(misc-no-recursion): once for each bit
NodeId bySquaring(Graph &graph, NodeId base, int exponent) {
    if (exponent == 1)
        return base;
    const NodeId even = bySquaring(graph, graph.make(Op::Multiply, base, base), exponent / 2);
    return exponent % 2 == 0 ? even : graph.make(Op::Multiply, even, base);
}

} // namespace fastnb
