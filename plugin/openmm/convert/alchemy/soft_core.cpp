#include "openmm/convert/alchemy/soft_core.h"

#include <cmath>

namespace fastnb {
namespace {

// Each of the others gets a value of its own that suits any knob, by which its knob is then known.
Globals markedGlobals(const Expression &expression, const NamedCoupling &core, double lambda) {
    Globals globals;
    double mark = 1.1;
    for (const std::string &name : expression.usedGlobals())
        globals[name] = mark += std::sqrt(0.02);
    if (!core.globals[KNOB_SCALE].empty())
        globals[core.globals[KNOB_SCALE]] = core.isReversed ? 1 - lambda : lambda;
    return globals;
}

// The c with first^c + second^c = 1, both being below 1.
double solvePower(double first, double second) {
    double low = 0.5, high = 2.0 * MAX_SOFT_CORE_POWER;
    for (int i = 0; i < 64; i++) {
        const double middle = (low + high) / 2;
        (std::pow(first, middle) + std::pow(second, middle) > 1 ? low : high) = middle;
    }
    return low;
}

SoftShape measureShape(Expression &expression, const NamedCoupling &core, SigmaEpsilon pair, double lambda) {
    expression.setGlobals(markedGlobals(expression, core, lambda));
    const auto reduced = [&](double x) {
        return expression.evaluate({x * pair.sigma})[0] / (4 * pair.epsilon);
    };

    // Far out, only the scale is left. A high power overflows there, and needs less distance.
    const double far = reduced(1e16) != 0 ? 1e16 : 1e3, scale = -reduced(far) * std::pow(far, 6);
    if (!std::isfinite(reduced(0)))
        return {scale, 0, 6};

    // The softened distance, on either side of the minimum.
    const auto softened = [&](double x, double side) {
        return std::pow(0.5 + side * std::sqrt(0.25 + reduced(x) / scale), -1.0 / 6);
    };
    constexpr double OUTSIDE = 1.2;
    const double inner = softened(0, 1), outer = softened(OUTSIDE, -1);
    double power = solvePower(inner / outer, OUTSIDE / outer);
    // A high power leaves hardly any softness out there.
    if (power > 12)
        power = std::log(2.0) / std::log(softened(inner, 1) / inner);
    return {scale, std::pow(inner, power), power};
}

void bindKnob(NamedCoupling &core, CouplingKnob knob, double measured, const Globals &marks) {
    constexpr double NOISE = 1e-8;
    for (const auto &[name, mark] : marks)
        if (name != core.globals[KNOB_SCALE] && std::abs(measured - mark) < NOISE) {
            core.globals[knob] = name;
            return;
        }
    const double rounded = std::round(measured * 1e6) / 1e6;
    core.constants[knob] = std::abs(measured - rounded) < NOISE ? rounded : measured;
}

// Fills in the knobs, if the scale that `core` names is one.
bool measureKnobs(Expression &expression, NamedCoupling &core) {
    const std::optional<SigmaEpsilon> pair = fitAtFullStrength(expression, core);
    if (!pair || pair->epsilon == 0)
        return false;
    const Globals off = markedGlobals(expression, core, 0);
    expression.setGlobals(off);
    if (expression.evaluate({1.5 * pair->sigma})[0] != 0)
        return false;

    constexpr double GAP = 0.25; // 1 - lambda
    const SoftShape softer = measureShape(expression, core, *pair, 1 - GAP);
    const SoftShape harder = measureShape(expression, core, *pair, 1 - GAP / 2);
    if (!(softer.scale > 0 && softer.scale < 1 - 1e-6))
        return false;
    const double b = softer.softness > 0 ? std::log2(softer.softness / harder.softness) : 1;
    bindKnob(core, KNOB_ALPHA, softer.softness / std::pow(GAP, b), off);
    bindKnob(core, KNOB_A, std::log(softer.scale) / std::log(1 - GAP), off);
    bindKnob(core, KNOB_B, b, off);
    bindKnob(core, KNOB_C, softer.power, off);
    return true;
}

} // namespace

Expected SoftShape::at(SigmaEpsilon pair, double distance) const {
    if (pair.epsilon == 0)
        return {0, 0};
    const double y = std::pow(softness + std::pow(distance / pair.sigma, power), -6 / power);
    const double factor = scale * 4 * pair.epsilon * y;
    return {factor * (y - 1), factor * (y + 1)};
}

SoftShape shapeOf(const NamedCoupling &core, const Globals &globals) {
    const auto value = [&](CouplingKnob knob) {
        return core.globals[knob].empty() ? core.constants[knob] : globals.at(core.globals[knob]);
    };
    const double lambda = core.isReversed ? 1 - value(KNOB_SCALE) : value(KNOB_SCALE);
    return {std::pow(lambda, value(KNOB_A)), value(KNOB_ALPHA) * std::pow(1 - lambda, value(KNOB_B)),
            value(KNOB_C)};
}

NamedCoupling probeSoftCore(Expression &expression) {
    for (const std::string &name : expression.usedGlobals())
        for (const bool isReversed : {false, true}) {
            NamedCoupling core;
            core.globals[KNOB_SCALE] = name;
            core.isReversed = isReversed;
            if (measureKnobs(expression, core))
                return core;
        }
    return {};
}

std::optional<SigmaEpsilon> fitAtFullStrength(Expression &expression, const NamedCoupling &core) {
    expression.setGlobals(markedGlobals(expression, core, 1));
    Terms terms = Fitter(Form()).fit(expression);
    terms[C4] = 0; // powers are noisier than the fit expects; a real term fails verification
    return sigmaEpsilonOf(terms);
}

} // namespace fastnb
