// The pair energies that the engine can compute: a sum of terms, each a coefficient times a fixed function.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <array>
#include <limits>

namespace fastnb {

constexpr double COULOMB_CONSTANT = 138.93545764438198; // kJ nm / (mol e^2)
constexpr double UNLIMITED = std::numeric_limits<double>::infinity();

// With c the cutoff: C12 / r^12 - C6 / r^6 - C4 / r^4 + COULOMB (1 / r - 1 / c) + FIELD (r^2 - c^2).
enum Term { C12, C6, C4, COULOMB, FIELD, TERM_COUNT };
using Terms = std::array<double, TERM_COUNT>;

struct Form {
    FastNonbondedForce::LJModifier modifier = FastNonbondedForce::NoModifier;
    double switchDistance = 0; // zero without a switch
    double ljCutoff = UNLIMITED;
    double coulombCutoff = 0; // zero without Coulomb's terms

    int termCount() const { return coulombCutoff > 0 ? TERM_COUNT : COULOMB; }
    // Each term's function.
    Terms at(double distance) const;
    // The size of each before it is shifted or switched, to which its rounding error is proportional.
    Terms sizesAt(double distance) const;
};

double dot(const Terms &left, const Terms &right);
Terms magnitudes(Terms terms);

// The number with at most nine digits that `value` is but for a fit's noise, or else `value`.
double tidy(double value);
// Equal but for a fit's noise.
bool agree(double left, double right);

} // namespace fastnb
