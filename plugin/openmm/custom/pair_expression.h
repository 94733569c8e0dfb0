// A CustomNonbondedForce's expressions as a graph. No name of the user's is in that.
#pragma once

#include "openmm/expression/tables.h"

#include <openmm/CustomNonbondedForce.h>

#include <optional>
#include <string>

namespace fastnb {

struct PairExpression {
    // `tables` starts with the force's own. Throws if an expression is invalid or ambiguous.
    PairExpression(const OpenMM::CustomNonbondedForce &force, const Tables &tables);

    Graph graph;
    int parameterCount;
    std::vector<std::string> globals;
    std::vector<NodeId> derivativeVariables;
    NodeId energy;               // without the switch
    NodeId tailEnergy = NO_NODE; // as the long-range correction sees it, if there is one
    double cutoff;               // zero for none
    std::optional<double> switchDistance;
};

} // namespace fastnb
