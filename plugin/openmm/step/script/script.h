// A CustomIntegrator's computations as instructions for the host, with each run of per-atom work as one
// update.
#pragma once

#include "openmm/expression/routine.h"
#include "openmm/step/script/update_writer.h"

#include <openmm/internal/CustomIntegratorUtilities.h>

namespace fastnb {

// What an instruction needs from an evaluation.
struct Needs {
    bool forces = false, energy = false;
    bool both = false; // because a later instruction will want the other
    int group = -1;    // for all that are integrated
};

struct Instruction {
    enum class Kind { Update, Global, UpdateState, Condition, Jump };

    explicit Instruction(Kind kind, Needs needs = {}) : kind(kind), needs(needs) {}

    void setExpressions(const Graph &graph, std::vector<NodeId> given) {
        roots = std::move(given);
        expressions = Routine(graph, roots);
        inputs = expressions.indicesOf(GLOBALS);
    }

    Kind kind;
    Needs needs;
    std::optional<Needs> otherNeeds; // the forces of an update's second group
    bool invalidatesForces = false, placesSites = false;
    WrittenUpdate update;
    std::vector<NodeId> roots; // a global's value, the two sides of a condition, or an update's values
    Routine expressions;       // of those
    std::vector<int> inputs;   // the globals that they read
    bool isOnDevice = false;   // where they are computed
    OpenMM::CustomIntegratorUtilities::Comparison comparison = OpenMM::CustomIntegratorUtilities::EQUAL;
    int target = -1; // the global that it sets, or sums to
    size_t jump = 0; // where it goes on, unless it is a condition that holds
};

struct Script {
    // Throws, with the reason, for an integrator that it can't express. With `hasLooseSites`, an update ends
    // wherever the virtual sites are to be placed.
    Script(const OpenMM::ContextImpl &context, const OpenMM::CustomIntegrator &integrator, bool hasLooseSites,
           Precision precision);

    WrittenUpdate writeKineticEnergy(const std::string &expression);

    Vocabulary vocabulary;
    std::vector<Instruction> instructions;
    bool setsParameters = false;
};

} // namespace fastnb
