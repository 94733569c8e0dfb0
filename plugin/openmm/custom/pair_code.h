// An expression as kernel source, and the parts of it that are left to the host.
#pragma once

#include "openmm/custom/pair_expression.h"
#include "openmm/expression/routine.h"

namespace fastnb {

// The device's numbers, from the force's.
struct Hoisted {
    // Sets `isExtreme` if a factor is so large that a regrouped product might leave a float's range.
    std::vector<double> evaluate(const Inputs &inputs, const double *tables, bool &isExtreme) const;

    Routine routine;
    std::vector<int> factors; // the results that the device multiplies by
};

struct PairCode {
    // `multiplicities`, if there is such a table, says by the particles' classes how often a pair counts. It
    // is negative where they are to change places. A particle's class follows its parameters.
    PairCode(const PairExpression &expression, std::optional<int> multiplicities, Products products);

    // Throws if it would take too long to compile.
    void checkLimits() const;

    std::string source; // defines custom_particle and custom_pair
    int derivativeCount, valueCount = 0, size = 0;
    bool hasExtremeConstant = false; // as in Hoisted
    Hoisted globals, parameters;     // the latter from those of a first particle
    Routine bothOrders;              // the energy, for each order of the pair
};

} // namespace fastnb
