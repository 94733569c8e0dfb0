// Whether the equations of some constraints are independent, so that they have one solution.
#pragma once

#include "coupling/graph.h"

// STATUS_UNSUPPORTED, with the reason, unless the graph can be built up an atom at a time, each held by
// constraints in independent directions. That leaves out rigid bodies with a constraint to spare, and flat or
// straight ones, whose constraints don't hold an atom in the plane or on the line.
Status regularity_check(const ConstraintGraph *graph);
