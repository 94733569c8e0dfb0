#include "openmm/custom/pair_term.h"

#include "openmm/expression/algebra.h"
#include "openmm/expression/derivative.h"
#include "openmm/expression/float_decisions.h"

#include <cmath>

namespace fastnb {
namespace {

struct Switch {
    NodeId value, slope;
};

// S = (1 - t)^3 (1 + 3 t + 6 t^2),  dS/dr = -30 t^2 (1 - t)^2 / (end - start),  t = (r - start) / (end -
// start)
Switch switchOf(Graph &graph, double start, double end) {
    const double scale = 1 / (end - start);
    const NodeId ramp = add(graph, product(graph, {graph.input(DISTANCE)}, scale), -start * scale);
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
        if (node.op == Op::Input && node.dependence == on(DISTANCE))
            return lowerPower(graph.input(DISTANCE), 1);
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
        if (base == graph.input(DISTANCE)) {
            const NodeId inverse = graph.input(DISTANCE, INVERSE_DISTANCE);
            if (exponent < 0)
                return bySquaring(graph, inverse, -exponent);
            const NodeId even =
                bySquaring(graph, graph.input(DISTANCE, SQUARED_DISTANCE), (exponent + 1) / 2);
            return exponent % 2 == 0 ? even : graph.make(Op::Multiply, even, inverse);
        }
        if (exponent > 0)
            return bySquaring(graph, (*this)(base), exponent);
        if (node.op == Op::Sqrt)
            return bySquaring(graph, graph.make(Op::InverseRoot, (*this)(node.arguments[0])), -exponent);
        return bySquaring(graph, graph.make(Op::Reciprocal, (*this)(base)), -exponent);
    }

    Graph &graph;
    std::map<NodeId, NodeId> done;
};

} // namespace

std::vector<NodeId> pairTerm(const PairExpression &expression, Graph &graph, NodeId energy) {
    const NodeId distance = graph.input(DISTANCE);
    const Switch fade = expression.switchDistance
                            ? switchOf(graph, *expression.switchDistance, expression.cutoff)
                            : Switch{graph.constant(1), graph.constant(0)};
    const auto faded = [&](NodeId id) {
        return expression.switchDistance ? product(graph, {id, fade.value}) : id;
    };

    const NodeId fadedSlope = faded(derivative(graph, energy, distance));
    const NodeId slope = factoredSum(graph, fadedSlope, product(graph, {energy, fade.slope}));
    std::vector<NodeId> outputs = {faded(energy), product(graph, {slope, power(graph, distance, -1)}, -1)};
    for (const int global : expression.derivativeGlobals)
        outputs.push_back(faded(derivative(graph, energy, graph.input(GLOBALS, global))));
    Lowering lower(graph);
    FloatDecisions decide(graph, isForHost);
    for (NodeId &output : outputs)
        output = lower(expression.isInFloats ? decide(output) : output);
    return outputs;
}

} // namespace fastnb
