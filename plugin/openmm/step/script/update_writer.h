// Writes a run of a CustomIntegrator's per-atom computations and constraints as the code of one update.
#pragma once

#include "openmm/expression/statements.h"
#include "openmm/step/script/vocabulary.h"

#include <optional>
#include <set>

namespace fastnb {

struct WrittenUpdate {
    static constexpr const char *FUNCTION = "generated_update";

    std::string text;
    std::vector<NodeId> values; // from the globals. They follow the constraints' tolerance in `update.values`
    int draws = 0, solves = 0;
    int size = 0; // the work that it gives a compiler, as Statements counts it
    bool readsForces = false, changesVelocities = false, sums = false;
};

class UpdateWriter {
public:
    // Given each variable's number as a node, it writes a generic update. Its constants and those numbers are
    // among its values, so that updates which differ only in them have the same text.
    explicit UpdateWriter(const Graph &graph, const std::vector<NodeId> *numbers = nullptr)
        : graph(graph), numbers(numbers) {}
    UpdateWriter(const UpdateWriter &) = delete;
    UpdateWriter &operator=(const UpdateWriter &) = delete;

    // Positions that await constraints keep the bonds' earlier directions.
    void assign(int quantity, const Triple &value, bool awaitsConstraints);
    void sum(const Triple &value);
    void constrainPositions();
    void constrainVelocities();

    // While it is set, forces are those of the update's second group.
    bool readsOtherForces = false;

    int size() const;
    WrittenUpdate finish();

private:
    using Components = std::array<std::string, 3>;

    Components compute(const Triple &value);
    std::string textOfInput(NodeId id);
    std::string textOfQuantity(int quantity, int axis);
    std::string storageOf(int quantity);
    // Empty for a variable that stays in memory.
    std::string registerOf(int quantity);
    void endRun();

    const Graph &graph;
    const std::vector<NodeId> *const numbers;
    WrittenUpdate update;
    std::string body;
    std::vector<NodeId> hoisted;
    std::vector<int> inRegisters; // variables, as quantities, in the order of their first use
    std::set<int> loaded, changed;
    bool movesAtoms = false;
    size_t afterLastConstraints = 0; // in the body

    // Consecutive computations. As in stock's kernels, their results are rounded to the Context's precision
    // only after the last.
    std::optional<Statements> run;
    std::map<int, Components> results; // by quantity
    std::map<int, std::string> drawn;  // for the present computation
};

} // namespace fastnb
