// One Force as a bias: a CustomCVForce, or a force that is its own only variable.
#pragma once

#include "openmm/bias/formula_writer.h"

extern "C" {
#include "bias/bias.h"
}

#include <openmm/CustomCVForce.h>

#include <deque>

namespace fastnb {

// Biases as the core takes them. It points into their models.
struct BiasTable {
    std::vector<Bias> biases;
    std::vector<FormulaConstant> constants;
    std::deque<std::vector<BiasVariable>> variables;
    std::deque<std::vector<BiasGroup>> groups;
};

class BiasModel {
public:
    // These throw, with the reason, for a force that must stay with OpenMM.
    BiasModel(const OpenMM::Force &force, const OpenMM::System &system);
    // Its variables are the forces of the inner System.
    BiasModel(const OpenMM::CustomCVForce &force, const OpenMM::System &inner);

    // For updateParametersInContext of the force or of one of its variables.
    void update(const OpenMM::Force &force);

    void addTo(BiasTable &table) const;

    const std::vector<Variable> &variables() const { return ownVariables; }
    const int forceGroup;

private:
    void addVariable(const std::string &name, const OpenMM::Force &force);

    const OpenMM::System &system;
    BiasExpression expression;
    WrittenFormula formula;
    // For each variable.
    std::vector<std::string> names;
    std::vector<const OpenMM::Force *> forces;
    std::vector<Variable> ownVariables;
    std::vector<WrittenFormula> termFormulas;
};

} // namespace fastnb
