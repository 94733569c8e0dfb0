#include "openmm/expression/routine.h"

#include <algorithm>

namespace fastnb {
namespace {

using Known = std::optional<double>;

Known computeIfKnown(const Node &step, const Known &a, const Known &b, const Known &c, const double *tables) {
    if (a && b && c)
        return compute(step, *a, *b, *c, tables);
    if ((step.op == Op::Multiply && (a == 0.0 || b == 0.0)) || (step.op == Op::Divide && a == 0.0))
        return 0.0;
    if (step.op == Op::Select && a)
        return *a != 0 ? b : c;
    return step.op == Op::Select && b == c ? b : std::nullopt;
}

} // namespace

Routine::Routine(const Graph &graph, const std::vector<NodeId> &roots) {
    const std::vector<NodeId> ids = graph.reach(roots);
    const auto stepOf = [&](NodeId id) {
        return id == NO_NODE ? id : int(std::lower_bound(ids.begin(), ids.end(), id) - ids.begin());
    };
    for (const NodeId id : ids) {
        std::array<NodeId, 3> &arguments = steps.emplace_back(graph[id]).arguments;
        std::transform(arguments.begin(), arguments.end(), arguments.begin(), stepOf);
    }
    std::transform(roots.begin(), roots.end(), std::back_inserter(results), stepOf);
}

void Routine::run(const Variables &variables, std::vector<double> &values) const {
    values.resize(steps.size());
    for (size_t i = 0; i < steps.size(); i++) {
        const Node &step = steps[i];
        const auto argument = [&](int n) {
            return step.arguments[n] == NO_NODE ? 0 : values[step.arguments[n]];
        };
        if (step.op == Op::Global)
            values[i] = variables.globals[step.index];
        else if (step.op == Op::First)
            values[i] = variables.first[step.index];
        else if (step.op == Op::Second)
            values[i] = variables.second[step.index];
        else if ((step.dependence & ON_DISTANCE) == 0)
            values[i] = compute(step, argument(0), argument(1), argument(2), variables.tables);
    }
}

std::vector<double> Routine::evaluate(const Variables &variables) const {
    std::vector<double> values, roots;
    run(variables, values);
    roots.reserve(results.size());
    for (const int result : results)
        roots.push_back(values[result]);
    return roots;
}

bool Routine::vanishesFor(const double *first, const double *tables) const {
    std::vector<Known> values(steps.size());
    for (size_t i = 0; i < steps.size(); i++) {
        const Node &step = steps[i];
        const auto argument = [&](int n) {
            return step.arguments[n] == NO_NODE ? Known(0) : values[step.arguments[n]];
        };
        if (step.op == Op::First)
            values[i] = first[step.index];
        else if (step.op == Op::Constant || step.arguments[0] != NO_NODE)
            values[i] = computeIfKnown(step, argument(0), argument(1), argument(2), tables);
    }
    return std::all_of(results.begin(), results.end(), [&](int result) { return values[result] == 0.0; });
}

std::vector<int> Routine::indicesOf(Op kind) const {
    std::vector<int> indices;
    for (const Node &step : steps)
        if (step.op == kind)
            indices.push_back(step.index);
    return indices;
}

} // namespace fastnb
