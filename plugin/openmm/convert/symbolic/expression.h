// A Custom force's energy as a function of the distance, for one set of parameters at a time.
#pragma once

#include <lepton/ExpressionTreeNode.h>
#include <lepton/ParsedExpression.h>

#include <set>
#include <string>
#include <vector>

namespace fastnb {

using Values = std::vector<double>;

// Lepton's own compiled form is of no use here: its layout depends on how OpenMM was built, and it hides the
// intermediate values.
class Expression {
public:
    // An intermediate value, or the difference of two, whose zeros and extrema mark where the energy can
    // change abruptly: the argument of a step or an exponential, or a denominator.
    struct Signal {
        int node, subtracted; // the latter may be -1
    };

    // Refuses a variable that is neither r nor one of `parameters`.
    Expression(const Lepton::ParsedExpression &source, std::vector<std::string> parameters);
    Expression(const Expression &) = delete;
    Expression &operator=(const Expression &) = delete;

    bool uses(int parameter) const;
    // No table, branch or transcendental function singles out some values of the parameters.
    bool isAlgebraicInParameters() const { return algebraic; }
    const std::vector<Signal> &signals(bool ofParameters) const { return signalsByKind[ofParameters]; }

    void setParameters(const Values &parameters);
    // Adds the bytes of the values through which the parameters enter. Where they are equal, so is the
    // energy.
    void appendSignature(std::string &signature) const;
    // The result is valid until the next call.
    const Values &evaluate(const Values &distances);
    // At the distances of the last call.
    double signalAt(const Signal &signal, size_t point) const;

private:
    struct Node {
        const Lepton::Operation *operation;
        std::vector<int> arguments;
        int parameter = -1;
        bool ofDistance = false, ofParameters = false;
        double scalar = 0;
        Values values; // one for each distance
    };

    int add(const Lepton::ExpressionTreeNode &source);
    void noteSignals(const Node &node);
    void evaluateNode(Node &node, const Values &distances);

    Lepton::ParsedExpression tree;  // owns the operations
    std::vector<std::string> names; // of the parameters
    std::vector<Node> nodes;        // arguments first; equal subexpressions once
    std::vector<Signal> signalsByKind[2];
    std::set<int> coefficients; // the nodes that depend on parameters alone, and meet the distance
    bool algebraic = true;
};

} // namespace fastnb
