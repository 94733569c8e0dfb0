#include "openmm/convert/pairs/bonds.h"

#include "openmm/convert/pairs/classes.h"
#include "openmm/convert/symbolic/breakpoints.h"
#include "openmm/convert/symbolic/fit.h"
#include "openmm/convert/symbolic/refusal.h"

#include <lepton/Parser.h>

#include <cmath>

namespace fastnb {
namespace {

std::vector<std::string> variableNames(const OpenMM::CustomBondForce &force) {
    std::vector<std::string> names(force.getNumPerBondParameters());
    for (int i = 0; i < force.getNumPerBondParameters(); i++)
        names[i] = force.getPerBondParameterName(i);
    return names;
}

} // namespace

Bonds::Bonds(const OpenMM::CustomBondForce &force)
    : force(force),
      expression(Lepton::Parser::parse(force.getEnergyFunction()), variableNames(force), defaultsOf(force)) {
    const auto count = static_cast<size_t>(force.getNumPerBondParameters());
    Numbering<Values> numbering;
    Values values;
    for (int i = 0; i < force.getNumBonds(); i++) {
        int first = 0, second = 0;
        force.getBondParameters(i, first, second, values);
        if (values.size() != count ||
            !std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }))
            throw Refusal("the parameters of its bond " + std::to_string(i) + " are invalid");
        list.push_back({particlePair(first, second), numbering(values)});
    }
    kinds = list.empty() ? std::vector<Values>{Values(count, 0.3)} : std::move(numbering.keys);
}

Expression &Bonds::energyOf(int kind) {
    expression.setParameters(kinds[kind]);
    return expression;
}

std::optional<std::vector<Terms>> Bonds::fit(const Form &form) {
    const Fitter fitter(form);
    Verifier verifier(energyOf(0), basisOf(form), NEAREST_DISTANCE, FARTHEST_DISTANCE, kinds.size());
    std::vector<Terms> coefficients;
    for (size_t kind = 0; kind < kinds.size(); kind++) {
        coefficients.push_back(fitter.fit(energyOf(kind)));
        if (!verifier.matches(coefficients.back()))
            return std::nullopt;
    }
    return coefficients;
}

bool Bonds::areZero() {
    Verifier verifier(energyOf(0), basisOf(Form()), NEAREST_DISTANCE, FARTHEST_DISTANCE, kinds.size());
    for (size_t kind = 0; kind < kinds.size(); kind++)
        // The distance is zero for a bond from a particle to itself; NaN is 0 / 0 there.
        if (std::abs(energyOf(kind).evaluate({0})[0]) > 0 || !verifier.matches({}))
            return false;
    return true;
}

bool Bonds::isPairEnergy(double cutoff) {
    std::vector<Form> forms{Form()};
    if (cutoff > 0 && std::isfinite(cutoff)) {
        const Values breakpoints =
            findBreakpoints(energyOf(0), distanceGrid(NEAREST_DISTANCE, cutoff, 1), false);
        const std::vector<Form> more = candidateForms(breakpoints, cutoff);
        forms.insert(forms.end(), more.begin(), more.end());
    }
    return std::any_of(forms.begin(), forms.end(), [&](const Form &form) { return fit(form).has_value(); });
}

} // namespace fastnb
