#include "openmm/convert/pairs/recognize_pairs.h"

#include "openmm/convert/pairs/pair_energy.h"
#include "openmm/convert/symbolic/breakpoints.h"
#include "openmm/convert/symbolic/refusal.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

// A radius may be a literal number, or a parameter.
Values possibleRadii(PairEnergy &energy, double end) {
    const Values grid = distanceGrid(NEAREST_DISTANCE, end, 1);
    Values radii = findBreakpoints(energy.between(0, 0), grid, false);
    const Values more = findBreakpoints(energy.expression, grid, true);
    radii.insert(radii.end(), more.begin(), more.end());
    std::sort(radii.begin(), radii.end());
    return radii;
}

std::optional<ClassPairs> fitAllPairs(const std::shared_ptr<PairEnergy> &energy, const Form &form, double end,
                                      Effort effort) {
    const int count = energy->classes.count();
    const Fitter fitter(form);
    Verifier verifier(energy->expression, form, NEAREST_DISTANCE, end,
                      effort.thinning * testedPairCount(count));
    const auto fit = [energy, fitter](int first, int second) {
        return fitter.fit(energy->between(std::max(first, second), std::min(first, second)));
    };
    if (!energy->allDistinctPairs([&](int first, int second) {
            return energy->matches(first, second, fit(first, second), verifier);
        }))
        return std::nullopt;
    return ClassPairs{energy->classOf, count, fit};
}

// OpenMM's correction integrates the expression beyond the cutoff, and the engine's the plain terms.
bool needsCorrection(const CustomNonbondedForce &force, PairEnergy &energy, const RecognizedPairs &pairs,
                     Effort effort) {
    if (!force.getUseLongRangeCorrection() || !force.usesPeriodicBoundaryConditions())
        return false;
    const int count = energy.classes.count();
    const double cutoff = force.getCutoffDistance();
    Verifier tail(energy.expression, Form(), cutoff, FARTHEST_DISTANCE,
                  4 * effort.thinning * testedPairCount(count));
    const Form &form = pairs.form;
    const bool isPlain =
        form.modifier == FastNonbondedForce::NoModifier && form.ljCutoff == cutoff && form.coulombCutoff == 0;
    if (isPlain && energy.allDistinctPairs([&](int first, int second) {
            return energy.matches(first, second, pairs.coefficients.between(first, second), tail);
        }))
        return true;
    if (!force.getUseSwitchingFunction() && energy.allDistinctPairs([&](int first, int second) {
            return energy.matches(first, second, {}, tail);
        }))
        return false;
    throw Refusal("its long-range correction is not that of plain Lennard-Jones terms");
}

void applyOwnSwitch(const CustomNonbondedForce &force, Form &form) {
    if (!force.getUseSwitchingFunction() || force.getNonbondedMethod() == CustomNonbondedForce::NoCutoff)
        return;
    if (form.modifier != FastNonbondedForce::NoModifier || form.ljCutoff != force.getCutoffDistance() ||
        form.coulombCutoff > 0)
        throw Refusal("its switching function acts on more than plain Lennard-Jones terms");
    form.modifier = FastNonbondedForce::PotentialSwitch;
    form.switchDistance = force.getSwitchingDistance();
}

} // namespace

RecognizedPairs recognizePairs(const CustomNonbondedForce &force, Effort effort) {
    checkPairSettings(force);
    const auto energy = std::make_shared<PairEnergy>(force);
    const int count = energy->classes.count();
    // A sample of the pairs would miss a single odd entry of a table.
    if (count > effort.maxClasses ||
        (count > MAX_TABULATED_CLASSES && !energy->expression.isAlgebraicInParameters()))
        throw Refusal("it has " + std::to_string(count) + " kinds of particle, too many to verify each pair");

    const bool hasCutoff = force.getNonbondedMethod() != CustomNonbondedForce::NoCutoff;
    const double end = hasCutoff ? force.getCutoffDistance() : FARTHEST_DISTANCE;
    for (const Form &form : candidateForms(possibleRadii(*energy, end), hasCutoff ? end : UNLIMITED)) {
        std::optional<ClassPairs> coefficients = fitAllPairs(energy, form, end, effort);
        if (!coefficients)
            continue;
        RecognizedPairs pairs{form, false, std::move(*coefficients), energy->classes.keys};
        pairs.hasCorrection = needsCorrection(force, *energy, pairs, effort);
        applyOwnSwitch(force, pairs.form);
        return pairs;
    }
    throw Refusal(UNKNOWN_FORM);
}

} // namespace fastnb
