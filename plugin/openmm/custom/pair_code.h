// A expression as kernel source, and the parts of it that are left to the host.
#pragma once

#include "openmm/custom/pair_expression.h"
#include "openmm/expression/routine.h"

namespace fastnb {

struct PairCode {
    // `multiplicity`, if there is one, says how often a pair counts. It is negative where the pair's
    // particles are to change places.
    explicit PairCode(PairExpression &expression, NodeId multiplicity = NO_NODE);

    std::string source; // defines custom_particle and custom_pair
    int valueCount = 0;
    Routine globals;    // the device's, from the force's
    Routine parameters; // the device's, from the force's of a first particle
};

} // namespace fastnb
