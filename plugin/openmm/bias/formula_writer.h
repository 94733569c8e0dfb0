// Generates the formulas of biases and of their terms, with their derivatives; see engine/bias/bias.h.
#pragma once

#include "openmm/bias/variable.h"

namespace fastnb {

// A global parameter, or without a name a number that no literal can hold.
struct FormulaConstant {
    std::string name;
    double value;
};

// No name of the user's is in its body.
struct WrittenFormula {
    std::string body;
    std::vector<FormulaConstant> constants;
};

// Each throws, with the reason, for an expression that it can't take.
WrittenFormula writeTerm(const Variable &variable);
WrittenFormula writeBias(const BiasExpression &expression, const std::vector<std::string> &variableNames);

} // namespace fastnb
