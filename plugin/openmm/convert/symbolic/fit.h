// Finds the coefficients with which a form reproduces an expression, and verifies them.
#pragma once

#include "openmm/convert/symbolic/expression.h"
#include "openmm/convert/symbolic/form.h"

namespace fastnb {

constexpr double NEAREST_DISTANCE = 1e-3, FARTHEST_DISTANCE = 1e4; // nm; the range that is verified

// Distances in a range, as dense as is affordable when `repeats` parameter sets are evaluated on them.
Values distanceGrid(double begin, double end, size_t repeats);

// Compares an expression, with the parameters that it has at the time, with a form over a range.
class Verifier {
public:
    Verifier(Expression &expression, const Form &form, double begin, double end, size_t repeats);
    bool matches(const Terms &coefficients);

private:
    struct Probes {
        Values distances;
        std::vector<Terms> functions, sizes;
    };
    Probes probesAt(const Values &distances) const;

    Expression &expression;
    Form form;
    double begin, end;
    Values grid;
    Probes common;
};

// Solves for the coefficients from one distance for each term. Nothing is verified.
class Fitter {
public:
    explicit Fitter(const Form &form);
    // A coefficient that is rounding noise comes out as zero.
    Terms fit(Expression &expression) const;

private:
    Values distances;
    std::vector<Terms> sizes;
    std::array<std::array<long double, TERM_COUNT>, TERM_COUNT> inverse{};
};

// The forms that an expression with these breakpoints could have up to `cutoff`, the simplest first.
std::vector<Form> candidateForms(const Values &breakpoints, double cutoff);

} // namespace fastnb
