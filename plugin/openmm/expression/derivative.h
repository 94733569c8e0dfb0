// Symbolic derivatives, which take OpenMM's side at each kink.
#pragma once

#include "openmm/expression/graph.h"

namespace fastnb {

// Of a function as `translate` gives it, by an input.
NodeId derivative(Graph &graph, NodeId function, NodeId variable);

} // namespace fastnb
