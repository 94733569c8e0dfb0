// A Custom force's energy as a function of the distance, for one set of parameters at a time.
#pragma once

#include "openmm/custom/pair_expression.h"
#include "openmm/expression/sweep.h"

#include <set>

namespace fastnb {

using Values = std::vector<double>;

class Expression {
public:
    // An intermediate value, or the difference of two, whose zeros and extrema mark where the energy can
    // change abruptly: the argument of a step or an exponential, or a denominator.
    struct Signal {
        int step, subtracted; // the latter may be NO_NODE
    };

    // The force must have no global parameters.
    explicit Expression(const OpenMM::CustomNonbondedForce &force);
    Expression(const Expression &) = delete;
    Expression &operator=(const Expression &) = delete;

    bool uses(int parameter) const { return usedParameters.count(parameter) > 0; }
    // No table, branch or transcendental function singles out some values of the parameters.
    bool isAlgebraicInParameters() const { return algebraic; }
    const std::vector<Signal> &signals(bool ofParameters) const { return signalsByKind[ofParameters]; }

    void setParameters(const Values &first, const Values &second);
    // Adds the bytes of the values through which the parameters enter. Where they are equal, so is the
    // energy.
    void appendSignature(std::string &signature) const;
    // The result is valid until the next call.
    const Values &evaluate(const Values &distances) { return sweep.run(distances); }
    // At the distances of the last call.
    double signalAt(const Signal &signal, size_t point) const;

private:
    void noteSignals(const Node &step);

    const Tables tables;
    const Routine energy;
    Sweep sweep;
    std::vector<Signal> signalsByKind[2];
    std::set<int> usedParameters;
    std::set<int> coefficients; // the steps that depend on parameters alone, and meet the distance
    bool algebraic = true;
};

} // namespace fastnb
