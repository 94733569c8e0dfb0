// Kernel text that computes in doubles what the host would, for expressions that stock evaluates there.
#pragma once

#include "openmm/expression/statements.h"

namespace fastnb {

// The inputs, which must all be of class GLOBALS, are the elements of `array`.
Statements hostStatements(const Graph &graph, const std::string &array);

} // namespace fastnb
