#include "openmm/convert/symbolic/fit.h"

#include "openmm/convert/symbolic/breakpoints.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace fastnb {
namespace {

constexpr double TOLERANCE = 1e-10; // of the sum of the terms' sizes
constexpr double NOISE = 64 * DBL_EPSILON;
constexpr double USUAL_CUTOFF = 1.2; // nm; sets the scale where there is none

using Matrix = std::array<std::array<long double, TERM_COUNT>, TERM_COUNT>;

// The rows come in the order in which the terms dominate, so there is no need to pivot.
Matrix invert(Matrix matrix, int size) {
    Matrix inverse{};
    for (int i = 0; i < size; i++)
        inverse[i][i] = 1;
    for (int pivot = 0; pivot < size; pivot++) {
        for (int row = 0; row < size; row++) {
            const long double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (int column = 0; column < size; column++) {
                matrix[row][column] -= factor * matrix[pivot][column];
                inverse[row][column] -= factor * inverse[pivot][column];
            }
        }
    }
    for (int row = 0; row < size; row++)
        for (long double &entry : inverse[row])
            entry /= matrix[row][row];
    return inverse;
}

} // namespace

Values distanceGrid(double begin, double end, size_t repeats) {
    constexpr size_t BUDGET = 4000000, FEWEST = 16, MOST = 2048;
    const size_t count = std::clamp(BUDGET / std::max<size_t>(repeats, 1), FEWEST, MOST);
    // One half covers every scale, and the other the distances at which particles meet.
    const double evenEnd = std::min(end, begin + 4 * USUAL_CUTOFF);
    Values grid{begin * (1 + 1e-9), end * (1 - 1e-9)};
    for (size_t i = 0; i < count; i++) {
        const double part = (i + 0.382) / count;
        grid.insert(grid.end(), {begin * std::pow(end / begin, part), begin + part * (evenEnd - begin)});
    }
    std::sort(grid.begin(), grid.end());
    return grid;
}

Verifier::Verifier(Expression &expression, const Form &form, double begin, double end, size_t repeats)
    : expression(expression), form(form), begin(begin), end(end), grid(distanceGrid(begin, end, repeats)) {
    Values distances = distancesAround(findBreakpoints(expression, distanceGrid(begin, end, 1), false));
    distances.insert(distances.end(), grid.begin(), grid.end());
    common = probesAt(distances);
}

Verifier::Probes Verifier::probesAt(const Values &distances) const {
    Probes probes;
    for (const double distance : distances) {
        if (distance <= begin || distance >= end)
            continue;
        probes.distances.push_back(distance);
        probes.functions.push_back(form.at(distance));
        probes.sizes.push_back(form.sizesAt(distance));
    }
    return probes;
}

bool Verifier::matches(const Terms &coefficients) {
    const Terms weights = magnitudes(coefficients);
    const auto holds = [&](const Probes &probes) {
        const Values &energies = expression.evaluate(probes.distances);
        for (size_t i = 0; i < energies.size(); i++) {
            const double error = std::abs(energies[i] - dot(coefficients, probes.functions[i]));
            if (!std::isfinite(error) || error > TOLERANCE * dot(weights, probes.sizes[i]))
                return false;
        }
        return true;
    };
    if (!holds(common))
        return false;
    const Values breakpoints = findBreakpoints(expression, grid, true);
    return breakpoints.empty() || holds(probesAt(distancesAround(breakpoints)));
}

Fitter::Fitter(const Form &form) {
    const double range = std::isfinite(form.ljCutoff) ? form.ljCutoff : USUAL_CUTOFF;
    // The first is so short that the repulsion stands out however small sigma is.
    if (form.termCount() == TERM_COUNT)
        distances = {NEAREST_DISTANCE, 0.2 * range, 0.37 * range, 0.61 * range, 0.89 * form.coulombCutoff};
    else
        distances = {NEAREST_DISTANCE, 0.41 * range, 0.83 * range};
    Matrix matrix{};
    for (size_t i = 0; i < distances.size(); i++) {
        const Terms functions = form.at(distances[i]);
        std::copy(functions.begin(), functions.end(), matrix[i].begin());
        sizes.push_back(form.sizesAt(distances[i]));
    }
    inverse = invert(matrix, form.termCount());
}

Terms Fitter::fit(Expression &expression) const {
    const Values &energies = expression.evaluate(distances);
    Terms coefficients{};
    for (size_t term = 0; term < energies.size(); term++) {
        long double sum = 0;
        for (size_t i = 0; i < energies.size(); i++)
            sum += inverse[term][i] * energies[i];
        coefficients[term] = static_cast<double>(sum);
    }
    const Terms weights = magnitudes(coefficients);
    for (size_t term = 0; term < energies.size(); term++) {
        long double sensitivity = 0;
        for (size_t i = 0; i < energies.size(); i++)
            sensitivity += std::abs(inverse[term][i]) * dot(weights, sizes[i]);
        if (weights[term] <= NOISE * sensitivity)
            coefficients[term] = 0;
    }
    return coefficients;
}

std::vector<Form> candidateForms(const Values &breakpoints, double cutoff) {
    if (!std::isfinite(cutoff))
        return {Form()};
    constexpr size_t MAX_RADII = 5;
    Values radii{cutoff}; // descending
    for (auto breakpoint = breakpoints.rbegin(); breakpoint != breakpoints.rend(); ++breakpoint)
        if (radii.size() < MAX_RADII && *breakpoint < radii.back() && !agree(*breakpoint, radii.back()))
            radii.push_back(tidy(*breakpoint));

    std::vector<Form> forms;
    for (const double coulombCutoff : {0.0, cutoff}) {
        for (auto end = radii.begin(); end != radii.end(); ++end) {
            forms.push_back({FastNonbondedForce::NoModifier, 0, *end, coulombCutoff});
            forms.push_back({FastNonbondedForce::PotentialShift, 0, *end, coulombCutoff});
            Values starts(end + 1, radii.end());
            starts.push_back(0);
            for (const double start : starts)
                for (const auto modifier :
                     {FastNonbondedForce::CharmmForceSwitch, FastNonbondedForce::GromacsForceSwitch,
                      FastNonbondedForce::PotentialSwitch})
                    forms.push_back({modifier, start, *end, coulombCutoff});
        }
    }
    return forms;
}

} // namespace fastnb
