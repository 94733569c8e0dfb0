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
    if (inner.op == Op::IntegerPower && std::fabs(double(inner.index) * exponent) <= LARGEST_INTEGER_EXPONENT)
        return integerPower(graph, inner.arguments[0], inner.index * exponent);
    return graph.make({Op::IntegerPower, {base, NO_NODE, NO_NODE}, exponent});
}

NodeId join(Graph &graph, NodeId a, NodeId b) {
    return a == NO_NODE ? b : b == NO_NODE ? a : graph.make(Op::Multiply, a, b);
}

enum Tier { SHARED, OF_FIRST, OF_SECOND, OF_BOTH, OF_DISTANCE, TIER_COUNT };

Tier tierOf(const Graph &graph, NodeId id) {
    if (graph.dependsOn(id, ON_DISTANCE))
        return OF_DISTANCE;
    if (graph.dependsOn(id, ON_FIRST))
        return graph.dependsOn(id, ON_SECOND) ? OF_BOTH : OF_FIRST;
    return graph.dependsOn(id, ON_SECOND) ? OF_SECOND : SHARED;
}

} // namespace

Monomial &Monomial::multiply(const Graph &graph, NodeId id, int sign) {
    const Node node = graph[id];
    const auto [a, b, c] = node.arguments;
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
        return raise(a, sign * node.index);
    default:
        return raise(id, sign);
    }
}

Monomial &Monomial::raise(NodeId base, int exponent) {
    if ((powers[base] += exponent) == 0)
        powers.erase(base);
    return *this;
}

NodeId Monomial::build(Graph &graph) const {
    if (coefficient == 0 || powers.empty())
        return graph.constant(coefficient);
    std::array<NodeId, TIER_COUNT> tiers = {NO_NODE, NO_NODE, NO_NODE, NO_NODE, NO_NODE};
    for (const auto &[base, exponent] : powers) {
        NodeId &tier = tiers[tierOf(graph, base)];
        tier = join(graph, tier, integerPower(graph, base, exponent));
    }
    const bool onlyNegates = coefficient == -1 && tiers[SHARED] == NO_NODE;
    if (coefficient != 1 && !onlyNegates)
        tiers[SHARED] = join(graph, graph.constant(coefficient), tiers[SHARED]);
    const NodeId ofParticles = join(graph, join(graph, tiers[OF_FIRST], tiers[OF_SECOND]), tiers[OF_BOTH]);
    const NodeId result = join(graph, join(graph, tiers[SHARED], ofParticles), tiers[OF_DISTANCE]);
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
            common.raise(base, exponent > 0 ? std::min(exponent, other->second)
                                            : std::max(exponent, other->second));
    }
    for (const auto &[base, exponent] : common.powers) {
        left.raise(base, -exponent);
        right.raise(base, -exponent);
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
    if (graph.dependsOn(a, ON_DISTANCE) || graph.dependsOn(b, ON_DISTANCE))
        return product(graph, {a, b});
    return graph.isConstant(a, 1) ? b : graph.isConstant(b, 1) ? a : graph.make(Op::Multiply, a, b);
}

NodeId divide(Graph &graph, NodeId a, NodeId b) {
    if (graph.dependsOn(a, ON_DISTANCE) || graph.dependsOn(b, ON_DISTANCE))
        return Monomial().multiply(graph, a).multiply(graph, b, -1).build(graph);
    return graph.make(Op::Divide, a, b);
}

NodeId add(Graph &graph, NodeId a, double b) {
    return b == 0 ? a : graph.make(Op::Add, a, graph.constant(b));
}

NodeId power(Graph &graph, NodeId base, double exponent) {
    if (std::fabs(exponent) <= LARGEST_INTEGER_EXPONENT && exponent == std::floor(exponent))
        return integerPower(graph, base, int(exponent));
    if (std::fabs(exponent) <= LARGEST_INTEGER_EXPONENT && 2 * exponent == std::floor(2 * exponent))
        return integerPower(graph, graph.make(Op::Sqrt, base), int(2 * exponent));
    return graph.make(Op::Power, base, graph.constant(exponent));
}

} // namespace fastnb
