#include "openmm/custom/tail_integral.h"

#include <openmm/OpenMMException.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace fastnb {
namespace {

// A level has three times the points of the one before.
constexpr int FIRST_TRUSTED_LEVEL = 3, FIRST_DOUBTED_LEVEL = 8, LAST_LEVEL = 10;
constexpr double TOLERANCE = 1e-5, HOPELESS_CHANGE = 1e-3;

} // namespace

TailIntegral::TailIntegral(const Routine &energy, double cutoff, std::optional<double> switchDistance)
    : energy(energy), cutoff(cutoff), switchDistance(switchDistance), batches(energy.steps.size()) {}

const TailIntegral::Batch &TailIntegral::energiesAt(const Batch &distances, int count) {
    for (size_t i = 0; i < batches.size(); i++) {
        const Node &step = energy.steps[i];
        if ((step.dependence & ON_DISTANCE) == 0)
            continue;
        const auto argument = [&](int n) -> const Batch & { return batches[std::max(step.arguments[n], 0)]; };
        const Batch &a = argument(0), &b = argument(1), &c = argument(2);
        Batch &result = batches[i];
        if (step.op == Op::Distance)
            result = distances;
        else if (step.op == Op::Multiply)
            std::transform(a.begin(), a.begin() + count, b.begin(), result.begin(), std::multiplies());
        else if (step.op == Op::Add)
            std::transform(a.begin(), a.begin() + count, b.begin(), result.begin(), std::plus());
        else
            for (int point = 0; point < count; point++)
                result[point] = compute(step, a[point], b[point], c[point], tables);
    }
    return batches[energy.results[0]];
}

// From 0 to 1 by the midpoint rule, of which each level keeps the points of the one before.
template <class Sampler> double TailIntegral::integrate(Sampler sampleAt, const char *hint) {
    double sum = 0, estimate = 0;
    for (int level = 0, points = 1; level <= LAST_LEVEL; level++, points *= 3) {
        Batch distances = {}, weights = {};
        for (int next = 0; next < points;) {
            int count = 0;
            for (; next < points && count < BATCH; next += next % 3 == 0 ? 2 : 1, count++) {
                const Sample sample = sampleAt((next + 0.5) / points);
                distances[count] = sample.distance;
                weights[count] = sample.weight;
            }
            // OpenMM works in floats, where a steep tail ends at once.
            const Batch &energies = energiesAt(distances, count);
            for (int i = 0; i < count; i++)
                sum += weights[i] * float(energies[i]);
        }
        const double change = std::fabs(1 - estimate * points / sum);
        estimate = sum / points;
        if (level >= FIRST_TRUSTED_LEVEL && (change < TOLERANCE || sum == 0))
            return estimate;
        if (level >= FIRST_DOUBTED_LEVEL && change > HOPELESS_CHANGE)
            break;
    }
    throw OpenMM::OpenMMException(
        std::string("CustomNonbondedForce: Long range correction did not converge: the energy must ") + hint);
}

double TailIntegral::operator()(const Variables &variables) {
    tables = variables.tables;
    energy.run(variables, scalars);
    for (size_t i = 0; i < batches.size(); i++)
        batches[i].fill(scalars[i]);

    const auto beyondCutoff = [&](double x) {
        const double r = cutoff / x;
        return Sample{r, r * r * r / x};
    };
    const double tail = integrate(beyondCutoff, "fall faster than 1/r^3");
    if (!switchDistance)
        return tail;
    const double start = *switchDistance, width = cutoff - start;
    const auto withinSwitch = [&](double x) {
        const double r = start + x * width;
        return Sample{r, r * r * width * x * x * x * (10 + x * (6 * x - 15))};
    };
    return tail + integrate(withinSwitch, "be finite where it is switched");
}

} // namespace fastnb
