// Writes a run of a CustomIntegrator's per-atom computations and constraints as the code of one update.
#pragma once

#include "openmm/expression/routine.h"
#include "openmm/step/script/vocabulary.h"

#include <set>

namespace fastnb {

struct WrittenUpdate {
    static constexpr const char *FUNCTION = "generated_update";

    std::string text;
    Routine values; // from the globals. They follow the constraints' threshold in `update.values`
    int draws = 0;
    bool readsForces = false, changesVelocities = false, sums = false;
};

class UpdateWriter {
public:
    explicit UpdateWriter(const Graph &graph) : graph(graph) {}

    // Positions that await constraints keep the bonds' earlier directions.
    void assign(int quantity, const Triple &value, bool awaitsConstraints);
    void sum(const Triple &value);
    void constrainPositions();
    void constrainVelocities();

    bool isEmpty() const { return body.empty(); }
    WrittenUpdate finish();

private:
    // The start of a loop over the atoms, which sets `result`.
    std::string compute(const Triple &value);
    std::string nameOfQuantity(int quantity, int axis, std::string &preparations);

    const Graph &graph;
    WrittenUpdate update;
    std::string body;
    std::vector<NodeId> hoisted;
    std::set<int> loaded, changed; // variables
    bool movesAtoms = false;
    size_t afterLastConstraints = 0; // in the body
};

} // namespace fastnb
