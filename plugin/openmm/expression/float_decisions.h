// Makes the host decide as a kernel that works in floats does.
#pragma once

#include "openmm/expression/graph.h"

#include <functional>

namespace fastnb {

// To such a kernel, 0.1 * 3 is 0.3. That matters only where a result jumps: in the argument of a step, a
// delta, a floor or a ceiling, and in a condition. Where the host computes one of those, this rounds each
// operation in it to a float. All else keeps its digits.
class FloatDecisions {
public:
    FloatDecisions(Graph &graph, std::function<bool(const Node &)> isOnHost)
        : graph(graph), isOnHost(std::move(isOnHost)) {}

    NodeId operator()(NodeId id) { return rewrite(id, false); }

private:
    NodeId rewrite(NodeId id, bool rounds);

    Graph &graph;
    const std::function<bool(const Node &)> isOnHost;
    std::map<std::pair<NodeId, bool>, NodeId> done;
};

} // namespace fastnb
