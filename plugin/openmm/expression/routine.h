// Some nodes of a graph and what they need, as steps for the host.
#pragma once

#include "openmm/expression/graph.h"

#include <optional>

namespace fastnb {

// Any that the routine does not use may be null.
struct Variables {
    const double *globals, *first, *second, *tables;
};

struct Routine {
    Routine() = default;
    Routine(const Graph &graph, const std::vector<NodeId> &roots);

    // Sets a value for each step, but for those that depend on the distance.
    void run(const Variables &variables, std::vector<double> &values) const;
    // The roots' values.
    std::vector<double> evaluate(const Variables &variables) const;
    // Whether the roots are zero for this first particle, whatever the second, the distance and the globals
    // are. Zero times an unknown counts as zero.
    bool vanishesFor(const double *first, const double *tables) const;

    // The indices of the variables of one kind that it uses.
    std::vector<int> indicesOf(Op kind) const;

    std::vector<Node> steps; // their arguments are earlier steps
    std::vector<int> results;
};

} // namespace fastnb
