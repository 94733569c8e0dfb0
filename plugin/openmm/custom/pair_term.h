// What the device computes for a pair, in the operations that are cheap there.
#pragma once

#include "openmm/custom/pair_expression.h"

namespace fastnb {

// The host computes a node that depends on the globals alone, or on one particle's parameters alone.
inline bool isForHost(const Node &node) {
    return node.dependence == 0 || node.dependence == ON_GLOBALS || node.dependence == ON_FIRST ||
           node.dependence == ON_SECOND;
}

// The energy, minus dE/dr over r, and the parameters' derivatives, all with the switch.
std::vector<NodeId> pairTerm(PairExpression &expression);

} // namespace fastnb
