#include "openmm/expression/routine.h"

#include <algorithm>
#include <cmath>
#include <optional>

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

Dependence unknownIn(const Inputs &inputs) {
    Dependence unknown = 0;
    for (int inputClass = 0; inputClass < INPUT_CLASSES; inputClass++)
        unknown |= inputs[inputClass] == nullptr ? on(inputClass) : 0;
    return unknown;
}

double valueOfInput(const Node &input, const Inputs &inputs) {
    return inputs[__builtin_ctz(input.dependence)][input.index];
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

void Routine::run(const Inputs &inputs, const double *tables, std::vector<double> &values) const {
    const Dependence unknown = unknownIn(inputs);
    values.resize(steps.size());
    for (size_t i = 0; i < steps.size(); i++) {
        const Node &step = steps[i];
        const auto argument = [&](int n) {
            return step.arguments[n] == NO_NODE ? 0 : values[step.arguments[n]];
        };
        if ((step.dependence & unknown) == 0)
            values[i] = step.op == Op::Input ? valueOfInput(step, inputs)
                                             : compute(step, argument(0), argument(1), argument(2), tables);
    }
}

std::vector<double> Routine::evaluate(const Inputs &inputs, const double *tables) const {
    std::vector<double> values, roots;
    run(inputs, tables, values);
    roots.reserve(results.size());
    for (const int result : results)
        roots.push_back(values[result]);
    return roots;
}

bool Routine::vanishesFor(const Inputs &inputs, const double *tables) const {
    const Dependence unknown = unknownIn(inputs);
    std::vector<Known> values(steps.size());
    for (size_t i = 0; i < steps.size(); i++) {
        const Node &step = steps[i];
        const auto argument = [&](int n) {
            return step.arguments[n] == NO_NODE ? Known(0) : values[step.arguments[n]];
        };
        if (step.op != Op::Input)
            values[i] = computeIfKnown(step, argument(0), argument(1), argument(2), tables);
        else if ((step.dependence & unknown) == 0)
            values[i] = valueOfInput(step, inputs);
        if (std::isnan(values[i].value_or(0)))
            return false;
    }
    return std::all_of(results.begin(), results.end(), [&](int result) { return values[result] == 0.0; });
}

std::vector<int> Routine::indicesOf(int inputClass) const {
    std::vector<int> indices;
    for (const Node &step : steps)
        if (step.op == Op::Input && step.dependence == on(inputClass))
            indices.push_back(step.index);
    return indices;
}

} // namespace fastnb
