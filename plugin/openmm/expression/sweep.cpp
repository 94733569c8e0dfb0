#include "openmm/expression/sweep.h"

#include <algorithm>
#include <functional>

namespace fastnb {

Sweep::Sweep(const Routine &routine, int sweptClass)
    : routine(routine), swept(on(sweptClass)), scalars(routine.steps.size()), columns(routine.steps.size()) {}

void Sweep::fix(const Inputs &inputs, const double *newTables) {
    tables = newTables;
    routine.run(inputs, tables, scalars);
    filled = 0;
}

const std::vector<double> &Sweep::run(const std::vector<double> &points) {
    for (size_t i = 0; i < columns.size(); i++) {
        const Node &step = routine.steps[i];
        std::vector<double> &result = columns[i];
        result.resize(points.size());
        const auto argument = [&](int n) { return columns[std::max(step.arguments[n], 0)].data(); };
        const double *const a = argument(0), *const b = argument(1), *const c = argument(2);
        const auto combine = [&](auto operation) {
            std::transform(a, a + points.size(), b, result.begin(), operation);
        };
        if ((step.dependence & swept) == 0)
            std::fill(result.begin() + std::min(filled, points.size()), result.end(), scalars[i]);
        else if (step.op == Op::Input)
            result = points;
        else if (step.op == Op::Multiply)
            combine(std::multiplies());
        else if (step.op == Op::Add)
            combine(std::plus());
        else if (step.op == Op::Subtract)
            combine(std::minus());
        else if (step.op == Op::Divide)
            combine(std::divides());
        else
            for (size_t point = 0; point < points.size(); point++)
                result[point] = compute(step, a[point], b[point], c[point], tables);
    }
    filled = points.size();
    return columns[routine.results[0]];
}

} // namespace fastnb
