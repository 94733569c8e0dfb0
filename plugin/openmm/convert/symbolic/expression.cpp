#include "openmm/convert/symbolic/expression.h"

#include "openmm/convert/symbolic/refusal.h"

namespace fastnb {
namespace {

bool isPolynomial(const Node &step) {
    constexpr int STEEP_POWER = 24;
    return step.op == Op::Constant || step.op == Op::Input || step.op == Op::Add || step.op == Op::Subtract ||
           step.op == Op::Multiply || step.op == Op::Negate ||
           (step.op == Op::IntegerPower && step.index >= 0 && step.index <= STEEP_POWER);
}

Routine energyOf(const OpenMM::CustomNonbondedForce &force, const Tables &tables) {
    Graph graph = pairGraph(Products::AsWritten);
    const NodeId energy = PairExpression(force, tables, false).energyIn(graph, Semantics::Kernel);
    return {graph, {energy}};
}

} // namespace

Expression::Expression(const OpenMM::CustomNonbondedForce &force)
    : tables(readTables(force, periodicityOfTables(force))), energy(energyOf(force, tables)),
      sweep(energy, DISTANCE) {
    const auto isOfDistance = [&](int step) { return (energy.steps[step].dependence & on(DISTANCE)) != 0; };
    if (!isOfDistance(energy.results[0]))
        coefficients.insert(energy.results[0]);
    for (const Node &step : energy.steps) {
        if (step.op == Op::Input && (step.dependence & ON_PARTICLES) != 0)
            usedParameters.insert(step.index);
        if (!isPolynomial(step))
            noteSignals(step);
        for (const int argument : step.arguments)
            if ((step.dependence & on(DISTANCE)) != 0 && argument != NO_NODE && !isOfDistance(argument) &&
                energy.steps[argument].dependence != 0)
                coefficients.insert(argument);
    }
}

void Expression::noteSignals(const Node &step) {
    const int a = step.arguments[0], b = step.arguments[1];
    const bool isAlgebraic = step.op == Op::Divide || step.op == Op::Sqrt || step.op == Op::IntegerPower ||
                             (step.op == Op::Power && energy.steps[b].op == Op::Constant);
    const auto watch = [&](int watched, int subtracted = NO_NODE) {
        const Dependence dependence = energy.steps[watched].dependence |
                                      (subtracted == NO_NODE ? 0 : energy.steps[subtracted].dependence);
        const bool ofParameters = (dependence & ON_PARTICLES) != 0;
        if ((dependence & on(DISTANCE)) != 0)
            signalsByKind[ofParameters].push_back({watched, subtracted});
        algebraic = algebraic && (isAlgebraic || !ofParameters);
    };
    switch (step.op) {
    case Op::Divide:
        return watch(b);
    case Op::Select:
        return watch(a);
    case Op::Min:
    case Op::Max:
        return watch(a, b);
    case Op::Floor: // which each table has
    case Op::Ceil:
        // Any detail could hide between two probes.
        if ((step.dependence & on(DISTANCE)) != 0)
            throw Refusal("it tabulates or rounds a function of the distance");
        [[fallthrough]];
    default:
        watch(a);
        if (b != NO_NODE)
            watch(b);
    }
}

void Expression::setParameters(const Values &first, const Values &second) {
    sweep.fix({nullptr, first.data(), second.data()}, tables.entries().data());
}

void Expression::appendSignature(std::string &signature) const {
    for (const int step : coefficients) {
        const double value = sweep.fixedValue(step);
        signature.append(reinterpret_cast<const char *>(&value), sizeof value);
    }
}

double Expression::signalAt(const Signal &signal, size_t point) const {
    return sweep.valueAt(signal.step, point) -
           (signal.subtracted == NO_NODE ? 0 : sweep.valueAt(signal.subtracted, point));
}

} // namespace fastnb
