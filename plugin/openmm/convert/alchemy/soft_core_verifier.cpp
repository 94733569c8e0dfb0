#include "openmm/convert/alchemy/soft_core_verifier.h"

#include "openmm/convert/symbolic/breakpoints.h"

#include <cmath>

namespace fastnb {
namespace {

constexpr int LAMBDA_STEPS = 32, KNOB_STEPS = 8;
constexpr size_t THROUGHOUT_COST = 100, PAIR_COST = 4; // in sweeps over the distance
constexpr size_t THINNING = 150;                       // powers are slow to evaluate

struct Range {
    double low, high;
};

// The engine's limits, and the part of them that is probed.
constexpr std::array<Range, KNOB_COUNT> ALLOWED = {
    {{0, 1}, {0, 1}, {0, 1e6}, {0, 1e6}, {0, 1e6}, {1, MAX_SOFT_CORE_POWER}}};
constexpr std::array<Range, KNOB_COUNT> PROBED = {{{0, 1}, {0, 1}, {0, 2}, {0, 4}, {0, 4}, {1, 24}}};

// A parameter that should have no effect may still be a power of the distance that cancels.
Range rangeOf(const NamedCoupling &core, const std::string &name) {
    Range range = PROBED[KNOB_C];
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        if (core.globals[knob] == name)
            range = PROBED[knob];
    return range;
}

} // namespace

SoftCoreVerifier::SoftCoreVerifier(Expression &expression, NamedCoupling core, Globals defaults, double end,
                                   size_t pairCount)
    : expression(expression), core(std::move(core)), defaults(std::move(defaults)),
      varied(expression.usedGlobals()), end(end),
      sparse(expression, basisOf(Form()), NEAREST_DISTANCE, end,
             THINNING * (THROUGHOUT_COST + PAIR_COST * pairCount)) {
    // Any detail could hide between two probes.
    if (!expression.isSmoothInGlobals())
        throw Refusal("a global parameter enters its energy by more than arithmetic and powers");
    for (int knob = 0; knob < KNOB_COUNT; knob++) {
        const std::string &name = this->core.globals[knob];
        const double value = name.empty() ? this->core.constants[knob] : this->defaults.at(name);
        if (!(value >= ALLOWED[knob].low && value <= ALLOWED[knob].high))
            throw Refusal(name.empty() ? UNKNOWN_FORM : "the default of " + name + " is out of range");
        if (!name.empty())
            varied.insert(name);
    }
}

Globals SoftCoreVerifier::scattered() {
    Globals globals = defaults;
    for (const std::string &name : varied) {
        const Range range = rangeOf(core, name);
        const double part = 0.5 + 0.45 * std::sin(static_cast<double>(++draws));
        globals[name] = range.low + part * (range.high - range.low);
    }
    return globals;
}

Values SoftCoreVerifier::valuesToTry(const std::string &name, SigmaEpsilon pair) {
    const Range range = rangeOf(core, name);
    const auto evenly = [&](int steps) {
        Values values;
        for (int i = 0; i <= steps; i++)
            values.push_back(range.low + (range.high - range.low) * i / steps);
        return values;
    };
    Values values = evenly(name == core.globals[KNOB_SCALE] ? LAMBDA_STEPS : KNOB_STEPS);

    expression.setGlobals(scattered());
    const std::unique_ptr<Expression> along = expression.along(name, pair.sigma);
    for (const bool ofParameters : {false, true})
        for (const double breakpoint : findBreakpoints(*along, evenly(256), ofParameters))
            values.push_back(breakpoint);
    return values;
}

bool SoftCoreVerifier::matchesAt(const Globals &globals, SigmaEpsilon pair, Verifier &distances) {
    expression.setGlobals(globals);
    const SoftShape shape = shapeOf(core, globals);
    return distances.follows([&](double distance) { return shape.at(pair, distance); });
}

bool SoftCoreVerifier::matches(SigmaEpsilon pair) {
    return matchesAt(defaults, pair, sparse) && matchesAt(scattered(), pair, sparse);
}

bool SoftCoreVerifier::matchesThroughout(SigmaEpsilon pair) {
    Verifier dense(expression, basisOf(Form()), NEAREST_DISTANCE, end, 1);
    if (!matchesAt(defaults, pair, dense) || !matchesAt(scattered(), pair, dense))
        return false;
    for (const std::string &name : varied)
        for (const double value : valuesToTry(name, pair)) {
            Globals globals = scattered();
            globals[name] = value;
            if (!matchesAt(globals, pair, sparse))
                return false;
        }
    return true;
}

} // namespace fastnb
