#include "openmm/custom/pair_term.h"

#include "openmm/expression/algebra.h"
#include "openmm/expression/derivative.h"

#include <cmath>

namespace fastnb {
namespace {

struct Switch {
    NodeId value, slope;
};

Switch switchOf(Graph &graph, double start, double end) {
    const double scale = 1 / (end - start);
    const NodeId ramp = add(graph, product(graph, {graph.variable(Op::Distance)}, scale), -start * scale);
    const NodeId t = graph.make(Op::Max, ramp, graph.constant(0));
    const NodeId rest = graph.make(Op::Subtract, graph.constant(1), t);
    // In this form it keeps its digits near the cutoff.
    const NodeId quadratic = add(graph, product(graph, {t, add(graph, product(graph, {t}, 6), 3)}), 1);
    return {product(graph, {power(graph, rest, 3), quadratic}),
            product(graph, {power(graph, rest, 2), power(graph, t, 2)}, -30 * scale)};
}

class Lowering {
public:
    explicit Lowering(Graph &graph) : graph(graph) {}

    NodeId operator()(NodeId id) {
        if (id == NO_NODE || isForHost(graph[id]))
            return id;
        if (done.count(id) == 0) {
            const NodeId lowered = lower(graph[id]);
            done[id] = lowered;
        }
        return done[id];
    }

private:
    NodeId lower(Node node) {
        const auto [a, b, c] = node.arguments;
        if (node.op == Op::Distance)
            return lowerPower(graph.variable(Op::Distance), 1);
        if (node.op == Op::IntegerPower)
            return lowerPower(a, node.index);
        if (node.op == Op::Exp)
            return graph.make(Op::Exp2, (*this)(product(graph, {a}, M_LOG2E)));
        // With a fraction as the exponent, a negative base gives NaN either way.
        if (node.op == Op::Power && graph[b].op == Op::Constant &&
            graph[b].value != std::floor(graph[b].value))
            return graph.make(Op::Exp2, graph.make(Op::Multiply, b, graph.make(Op::Log2, (*this)(a))));
        for (NodeId &argument : node.arguments)
            argument = (*this)(argument);
        return graph.make(node);
    }

    NodeId lowerPower(NodeId base, int exponent) {
        const Node node = graph[base];
        if (node.op == Op::Distance) {
            const NodeId inverse = graph.variable(Op::InverseDistance);
            if (exponent < 0)
                return chain(inverse, -exponent);
            const NodeId even = chain(graph.variable(Op::SquaredDistance), (exponent + 1) / 2);
            return exponent % 2 == 0 ? even : graph.make(Op::Multiply, even, inverse);
        }
        if (exponent > 0)
            return chain((*this)(base), exponent);
        if (node.op == Op::Sqrt)
            return chain(graph.make(Op::InverseRoot, (*this)(node.arguments[0])), -exponent);
        return chain(graph.make(Op::Reciprocal, (*this)(base)), -exponent);
    }

    // From repeated squares, which a base's powers share.
    NodeId chain(NodeId base, int exponent) {
        if (exponent == 1)
            return base;
        const NodeId even = chain(graph.make(Op::Multiply, base, base), exponent / 2);
        return exponent % 2 == 0 ? even : graph.make(Op::Multiply, even, base);
    }

    Graph &graph;
    std::map<NodeId, NodeId> done;
};

} // namespace

std::vector<NodeId> pairTerm(PairExpression &expression) {
    Graph &graph = expression.graph;
    const NodeId distance = graph.variable(Op::Distance), energy = expression.energy;
    const Switch fade = expression.switchDistance
                            ? switchOf(graph, *expression.switchDistance, expression.cutoff)
                            : Switch{graph.constant(1), graph.constant(0)};
    const auto faded = [&](NodeId id) {
        return expression.switchDistance ? product(graph, {id, fade.value}) : id;
    };

    const NodeId fadedSlope = faded(derivative(graph, energy, distance));
    const NodeId slope = factoredSum(graph, fadedSlope, product(graph, {energy, fade.slope}));
    std::vector<NodeId> outputs = {faded(energy), product(graph, {slope, power(graph, distance, -1)}, -1)};
    for (const NodeId variable : expression.derivativeVariables)
        outputs.push_back(faded(derivative(graph, energy, variable)));
    Lowering lower(graph);
    for (NodeId &output : outputs)
        output = lower(output);
    return outputs;
}

} // namespace fastnb
