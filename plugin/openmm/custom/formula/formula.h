// A CustomNonbondedForce's expressions as a graph. No name of the user's is in that.
#pragma once

#include "openmm/custom/formula/tables.h"

#include <openmm/CustomNonbondedForce.h>

#include <optional>
#include <string>

namespace fastnb {

struct Formula {
    // `tables` starts with the force's own. Throws if an expression is invalid or ambiguous.
    Formula(const OpenMM::CustomNonbondedForce &force, const Tables &tables);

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
