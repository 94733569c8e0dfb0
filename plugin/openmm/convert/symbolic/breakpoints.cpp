#include "openmm/convert/symbolic/breakpoints.h"

#include "openmm/convert/symbolic/refusal.h"

#include <algorithm>
#include <cmath>

namespace fastnb {
namespace {

constexpr size_t MAX_BRACKETS = 200;
constexpr double RESOLUTION = 1e-13; // relative

struct Bracket {
    Expression::Signal signal;
    double low, high;
    int extremum; // 1 for a maximum, -1 for a minimum, 0 for a zero
};

double signalAt(Expression &expression, const Expression::Signal &signal, double distance) {
    expression.evaluate({distance});
    return expression.signalAt(signal, 0);
}

double locateZero(Expression &expression, Bracket bracket) {
    const bool startsNegative = signalAt(expression, bracket.signal, bracket.low) < 0;
    for (;;) {
        const double middle = (bracket.low + bracket.high) / 2;
        if (middle <= bracket.low || middle >= bracket.high)
            return startsNegative ? bracket.high : bracket.low;
        const bool isNegative = signalAt(expression, bracket.signal, middle) < 0;
        (isNegative == startsNegative ? bracket.low : bracket.high) = middle;
    }
}

double locateExtremum(Expression &expression, Bracket bracket) {
    while (bracket.high - bracket.low > RESOLUTION * bracket.high) {
        const double third = (bracket.high - bracket.low) / 3;
        const double rise = signalAt(expression, bracket.signal, bracket.high - third) -
                            signalAt(expression, bracket.signal, bracket.low + third);
        if (bracket.extremum * rise > 0)
            bracket.low += third;
        else
            bracket.high -= third;
    }
    return bracket.low;
}

void addBrackets(const Expression &expression, const Expression::Signal &signal, const Values &grid,
                 std::vector<Bracket> &brackets) {
    int direction = 0;
    size_t lastMove = 0;
    for (size_t i = 1; i < grid.size(); i++) {
        const double before = expression.signalAt(signal, i - 1), here = expression.signalAt(signal, i);
        if ((before < 0) != (here < 0))
            brackets.push_back({signal, grid[i - 1], grid[i], 0});
        if (!(std::abs(here - before) > RESOLUTION * std::abs(here)))
            continue;
        const int next = here > before ? 1 : -1;
        if (next == -direction)
            brackets.push_back({signal, grid[lastMove], grid[i], direction});
        direction = next;
        lastMove = i - 1;
    }
}

} // namespace

Values findBreakpoints(Expression &expression, const Values &grid, bool ofParameters) {
    if (expression.signals(ofParameters).empty())
        return {};
    expression.evaluate(grid);
    std::vector<Bracket> brackets;
    for (const Expression::Signal &signal : expression.signals(ofParameters))
        addBrackets(expression, signal, grid, brackets);
    if (brackets.size() > MAX_BRACKETS)
        throw Refusal("it varies too quickly with the distance to be verified");

    Values breakpoints;
    breakpoints.reserve(brackets.size());
    for (const Bracket &bracket : brackets)
        breakpoints.push_back(bracket.extremum == 0 ? locateZero(expression, bracket)
                                                    : locateExtremum(expression, bracket));
    std::sort(breakpoints.begin(), breakpoints.end());
    const auto coincide = [](double low, double high) { return high - low <= 10 * RESOLUTION * high; };
    breakpoints.erase(std::unique(breakpoints.begin(), breakpoints.end(), coincide), breakpoints.end());
    return breakpoints;
}

Values distancesAround(const Values &breakpoints) {
    Values distances;
    for (size_t i = 0; i < breakpoints.size(); i++) {
        // Not the breakpoint itself: there, two steps that meet are both one.
        for (const double offset : {1e-12, 1e-10, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3})
            distances.insert(distances.end(), {breakpoints[i] * (1 - offset), breakpoints[i] * (1 + offset)});
        if (i > 0)
            for (const double part : {0.2, 0.5, 0.8})
                distances.push_back(breakpoints[i - 1] + part * (breakpoints[i] - breakpoints[i - 1]));
    }
    return distances;
}

} // namespace fastnb
