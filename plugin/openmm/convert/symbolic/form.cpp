#include "openmm/convert/symbolic/form.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fastnb {
namespace {

double gromacsSwitched(double r, int p, double s, double c) {
    const double width = c - s, scale = p / (std::pow(c, p + 2) * width * width);
    const double a = -scale * ((p + 4) * c - (p + 1) * s), b = scale * ((p + 3) * c - (p + 1) * s) / width;
    const auto unshifted = [&](double distance) {
        const double t = std::max(distance - s, 0.0);
        return std::pow(distance, -p) - t * t * t * (a / 3 + b * t / 4);
    };
    return unshifted(r) - unshifted(c);
}

double modifiedPower(const Form &form, double r, int p) {
    const double s = form.switchDistance, c = form.ljCutoff;
    if (r >= c)
        return 0;
    switch (form.modifier) {
    case FastNonbondedForce::PotentialShift:
        return std::pow(r, -p) - std::pow(c, -p);
    case FastNonbondedForce::PotentialSwitch: {
        const double t = std::max(r - s, 0.0) / (c - s);
        return std::pow(r, -p) * (1 - t * t * t * (10 - 15 * t + 6 * t * t));
    }
    case FastNonbondedForce::CharmmForceSwitch: {
        const int half = p / 2;
        if (r <= s)
            return std::pow(r, -p) - std::pow(s * c, -half);
        return std::pow(std::pow(r, -half) - std::pow(c, -half), 2) / (1 - std::pow(s / c, half));
    }
    case FastNonbondedForce::GromacsForceSwitch:
        return gromacsSwitched(r, p, s, c);
    default:
        return std::pow(r, -p);
    }
}

} // namespace

Terms Form::at(double distance) const {
    Terms terms{modifiedPower(*this, distance, 12), -modifiedPower(*this, distance, 6),
                -modifiedPower(*this, distance, 4)};
    if (distance < coulombCutoff) {
        terms[COULOMB] = 1 / distance - 1 / coulombCutoff;
        terms[FIELD] = distance * distance - coulombCutoff * coulombCutoff;
    }
    return terms;
}

Terms Form::sizesAt(double distance) const {
    return {std::pow(distance, -12), std::pow(distance, -6), std::pow(distance, -4), 1 / distance,
            coulombCutoff * coulombCutoff};
}

double dot(const Terms &left, const Terms &right) {
    return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

Terms magnitudes(Terms terms) {
    for (double &term : terms)
        term = std::abs(term);
    return terms;
}

double tidy(double value) {
    if (!std::isnormal(value))
        return value;
    const double scale = std::pow(10.0, 8 - std::floor(std::log10(std::abs(value))));
    const double rounded = std::round(value * scale) / scale;
    return std::abs(rounded - value) <= 2e-13 * std::abs(value) ? rounded : value;
}

bool agree(double left, double right) {
    return left == right || std::abs(left - right) <= 2e-11 * std::min(std::abs(left), std::abs(right));
}

} // namespace fastnb
