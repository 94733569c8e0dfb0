// The names that a CustomIntegrator's expressions may use, and those expressions as a graph. No name of the
// user's is in that.
#pragma once

#include "kernel/precision.h"
#include "openmm/expression/tables.h"

#include <lepton/ExpressionTreeNode.h>
#include <openmm/CustomIntegrator.h>

namespace fastnb {

// The inputs of class GLOBALS. The integrator's own variables follow these, then the Context's parameters,
// and then the energy's derivatives by some of those.
enum GlobalSlot { STEP_SIZE, GLOBAL_UNIFORM, GLOBAL_GAUSSIAN, ENERGY, FIRST_GLOBAL_VARIABLE };

// The other classes. A force has one of its own, since it is never exact.
constexpr int PER_DOF = 1, FORCES = 2;
constexpr Dependence ON_ATOMS = on(PER_DOF) | on(FORCES);

// An input of those is three times one of these, plus an axis. The per-DOF variables follow them.
enum Quantity { POSITION, VELOCITY, FORCE, MASS, INVERSE_MASS, GAUSSIAN, UNIFORM, FIRST_VARIABLE };

constexpr int FORCE_GROUPS = 32;

using Triple = std::array<NodeId, 3>;

class Vocabulary {
public:
    Vocabulary(const OpenMM::CustomIntegrator &integrator, const std::map<std::string, double> &parameters,
               Precision precision);

    // Each throws for what it does not know.
    NodeId readGlobal(const Lepton::ExpressionTreeNode &tree);
    Triple readPerDof(const Lepton::ExpressionTreeNode &tree);
    int globalTarget(const std::string &name) const { return globalTargets[name]; }
    int perDofTarget(const std::string &name) const { return perDofTargets[name]; }

    // One of the integrator's own.
    bool isVariable(int slot) const { return slot >= FIRST_GLOBAL_VARIABLE && slot < firstParameter; }
    int slotCount() const { return firstDerivative + int(derivativeNames.size()); }

    // Takes the tabulated functions' present values. Throws if their shapes have changed.
    void rereadTables(const OpenMM::CustomIntegrator &integrator);

    Graph graph;
    Tables tables;
    std::vector<std::string> parameterNames, derivativeNames;
    std::vector<NodeId> variableNumbers; // of the per-DOF variables, as constants
    int firstParameter, firstDerivative;

private:
    void defineGlobal(const std::string &name, int slot, bool isTarget);
    void definePerDof(const std::string &name, int quantity, bool isTarget);
    Triple callFunction(const std::string &name, const std::vector<Triple> &arguments);
    NodeId derivativeBy(NodeId parameter);
    NodeId quotient(NodeId numerator, NodeId denominator);
    NodeId apply(const Lepton::Operation &operation, const std::vector<NodeId> &arguments);

    const bool isSingle; // so that stock's kernels get globals and constants as floats
    Names<NodeId> globals;
    Names<Triple> perDofs;
    Names<int> globalTargets, perDofTargets, tableNames;
};

} // namespace fastnb
