// Finds where an energy can change too abruptly for a grid of distances to notice.
#pragma once

#include "openmm/convert/symbolic/expression.h"

namespace fastnb {

// The zeros and extrema of the signals that do, or don't, depend on the parameters, in ascending order.
// The radii of a switch are among them, and so is the centre of a narrow bump.
Values findBreakpoints(Expression &expression, const Values &grid, bool ofParameters);

// Distances close to each breakpoint on both sides, and between neighbours.
Values distancesAround(const Values &breakpoints);

} // namespace fastnb
