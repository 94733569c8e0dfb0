// What the device computes for a pair, in the operations that are cheap there.
#pragma once

#include "openmm/custom/pair_expression.h"

namespace fastnb {

// The device has these in the place of the distance, which is input 0 of its class.
constexpr int SQUARED_DISTANCE = 1, INVERSE_DISTANCE = 2;

// The host computes a node that depends on the globals alone, or on one particle's parameters alone.
inline bool isForHost(const Node &node) {
    return (node.dependence & ~on(GLOBALS)) == 0 || node.dependence == on(FIRST) ||
           node.dependence == on(SECOND);
}

// The energy, minus dE/dr over r, and the parameters' derivatives, all with the switch.
std::vector<NodeId> pairTerm(const PairExpression &expression, Graph &graph, NodeId energy);

} // namespace fastnb
