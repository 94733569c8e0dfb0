// A CustomNonbondedForce's expressions, which it puts into graphs. No name of the user's is in those.
#pragma once

#include "openmm/expression/tables.h"

#include <lepton/ParsedExpression.h>
#include <openmm/CustomNonbondedForce.h>

#include <optional>
#include <string>

namespace fastnb {

// The classes of a pair's inputs, after the globals: each particle's parameters, and the distance.
constexpr int FIRST = 1, SECOND = 2, DISTANCE = 3;
constexpr Dependence ON_PARTICLES = on(FIRST) | on(SECOND);

// Regrouped products cost less. Those in the written order stay in a float's range wherever stock's do.
enum class Products { Regrouped, AsWritten };

inline Graph pairGraph(Products products) {
    return Graph({products == Products::Regrouped ? on(DISTANCE) : 0, ON_PARTICLES});
}

// The same with the two particles exchanged.
inline NodeId mirror(Graph &graph, NodeId id) {
    return graph.exchange(id, FIRST, SECOND);
}

// Those of a force that is about to enter a Context.
std::vector<bool> periodicityOfTables(const OpenMM::CustomNonbondedForce &force);
Tables readTables(const OpenMM::CustomNonbondedForce &force, const std::vector<bool> &isPeriodic);

class PairExpression {
public:
    // `tables` starts with the force's own, and must outlive this object. Throws for an invalid expression.
    PairExpression(const OpenMM::CustomNonbondedForce &force, const Tables &tables, bool isInFloats);

    // Without the switch. Throws for a name that is unknown or ambiguous.
    NodeId energyIn(Graph &graph, Semantics semantics) const;

    const Tables &tables;
    const bool isInFloats; // on the device
    std::vector<std::string> parameters, globals;
    std::vector<int> derivativeGlobals; // the index of each derivative's global
    double cutoff;                      // zero for none
    std::optional<double> switchDistance;

private:
    Names<int> tableNames;
    std::vector<std::pair<std::string, Lepton::ParsedExpression>> computedValues;
    Lepton::ParsedExpression energy;
};

} // namespace fastnb
