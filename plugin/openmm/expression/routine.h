// Some nodes of a graph and what they need, as steps for the host.
#pragma once

#include "openmm/expression/graph.h"

namespace fastnb {

// The values of each class's inputs. A class that is null is unknown.
using Inputs = std::array<const double *, INPUT_CLASSES>;

struct Routine {
    Routine() = default;
    Routine(const Graph &graph, const std::vector<NodeId> &roots);

    // Sets a value for each step whose inputs are known.
    void run(const Inputs &inputs, const double *tables, std::vector<double> &values) const;
    // The roots' values.
    std::vector<double> evaluate(const Inputs &inputs, const double *tables = nullptr) const;
    // Whether the roots are zero, whatever the unknown inputs are. Zero times an unknown counts as zero,
    // unless a known input has given a NaN.
    bool vanishesFor(const Inputs &inputs, const double *tables) const;

    // The indices of the inputs of one class that it uses.
    std::vector<int> indicesOf(int inputClass) const;

    std::vector<Node> steps; // their arguments are earlier steps
    std::vector<int> results;
};

} // namespace fastnb
