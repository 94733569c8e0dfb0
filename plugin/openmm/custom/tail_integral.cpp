#include "openmm/custom/tail_integral.h"

#include "openmm/custom/pair_expression.h"

#include <openmm/OpenMMException.h>

#include <cmath>

namespace fastnb {
namespace {

// A level has three times the points of the one before.
constexpr int FIRST_TRUSTED_LEVEL = 3, FIRST_DOUBTED_LEVEL = 8, LAST_LEVEL = 10;
constexpr size_t BATCH = 32; // of points
constexpr double TOLERANCE = 1e-5, HOPELESS_CHANGE = 1e-3;

} // namespace

TailIntegral::TailIntegral(const Routine &energy, double cutoff, std::optional<double> switchDistance)
    : energy(energy, DISTANCE), cutoff(cutoff), switchDistance(switchDistance) {}

// From 0 to 1 by the midpoint rule, of which each level keeps the points of the one before.
template <class Sampler> double TailIntegral::integrate(Sampler sampleAt, const char *hint) {
    double sum = 0, estimate = 0;
    for (int level = 0, points = 1; level <= LAST_LEVEL; level++, points *= 3) {
        for (int next = 0; next < points;) {
            distances.clear();
            weights.clear();
            for (; next < points && distances.size() < BATCH; next += next % 3 == 0 ? 2 : 1) {
                const Sample sample = sampleAt((next + 0.5) / points);
                distances.push_back(sample.distance);
                weights.push_back(sample.weight);
            }
            // OpenMM works in floats, where a steep tail ends at once.
            const std::vector<double> &energies = energy.run(distances);
            for (size_t i = 0; i < energies.size(); i++)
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

double TailIntegral::operator()(const Inputs &inputs, const double *tables) {
    energy.fix(inputs, tables);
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
