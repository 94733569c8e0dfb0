// Sums and products, arranged so that little is left to do in the innermost loop, as far as the graph allows.
#pragma once

#include "openmm/expression/graph.h"

namespace fastnb {

// A coefficient times integer powers of nodes.
struct Monomial {
    double coefficient = 1;
    std::map<NodeId, int> powers; // none is zero
    bool hasCancelled = false;    // a factor that may be zero or infinite, and would then have made it NaN

    // By a node's factors, each to the power of `sign`.
    Monomial &multiply(const Graph &graph, NodeId id, int sign = 1);
    // By the node as one factor.
    Monomial &raise(const Graph &graph, NodeId base, int exponent);

    // Factors that depend on the same things are multiplied first, so that their product can be hoisted.
    NodeId build(Graph &graph) const;
};

NodeId product(Graph &graph, std::initializer_list<NodeId> factors, double coefficient = 1);
// Takes common factors out.
NodeId factoredSum(Graph &graph, NodeId a, NodeId b);

// These regroup only what depends on the regrouped classes. The rest may be compared with an integer, and so
// must round as it is written.
NodeId multiply(Graph &graph, NodeId a, NodeId b);
NodeId divide(Graph &graph, NodeId a, NodeId b);
NodeId add(Graph &graph, NodeId a, double b);

NodeId power(Graph &graph, NodeId base, double exponent);
// A positive power as products. A base's powers share its repeated squares.
NodeId bySquaring(Graph &graph, NodeId base, int exponent);

} // namespace fastnb
