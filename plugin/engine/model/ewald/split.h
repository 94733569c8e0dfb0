// An Ewald split: 1/r (or 1/r^6) = a short-ranged rest + a smooth part L(r) that reciprocal space sums.
#pragma once

#include "base/status.h"
#include "model/ewald/split_type.h"

#include <stdbool.h>

// L(r), and -L'(r)/r, at any r >= 0.
double split_potential(const Split *split, double r);
double split_force(const Split *split, double r);

// The Fourier transform of L at wave number k (radians a nanometre); for a split of 1/r, times k^2.
double split_spectrum(const Split *split, double k);

// The derivative of split_spectrum by k.
double split_spectrum_slope(const Split *split, double k);

// The integral of 1/r - L(r) over all space, for a split of 1/r.
double split_rest_integral(const Split *split);

enum { POLYNOMIAL_MAX_TERMS = 32 };

// The sum of coefficients[i] * t^i for i < terms, with t = r^2 - centre.
typedef struct Polynomial {
    int terms;
    double centre;
    double coefficients[POLYNOMIAL_MAX_TERMS];
} Polynomial;

// The shortest polynomials for split_potential and split_force inside the cutoff that add nothing noticeable
// to the error of a sum at this Ewald tolerance in this precision. False if there are none: only a Gaussian
// or dispersion split with an extreme explicit alpha.
bool split_fit(const Split *split, double tolerance, bool double_precision, Polynomial *potential,
               Polynomial *force);
