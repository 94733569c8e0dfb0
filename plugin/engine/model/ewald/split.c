#include "model/ewald/split.h"

#include "base/box.h"
#include "model/ewald/prolate.h"

#include <math.h>

#define SQRT_PI 1.77245385090551602730

// Below this (alpha r)^2 the closed forms cancel, and the series takes over.
#define SERIES_LIMIT 1.0

// The integral of t^(a - 1) exp(-z t) from 0 to 1.
static double gamma_series(double a, double z) {
    double term = 1 / a, sum = term;
    for (int n = 1; term > 1e-17 * sum; n++) {
        term *= z / (a + n);
        sum += term;
    }
    return sum * exp(-z);
}

double split_potential(const Split *split, double r) {
    if (split->kind == SPLIT_PROLATE)
        return prolate_potential(split, r);
    const double alpha = split->alpha, r2 = r * r, z = alpha * alpha * r2;
    if (split->kind == SPLIT_GAUSSIAN)
        return z < SERIES_LIMIT ? alpha / SQRT_PI * gamma_series(0.5, z) : erf(alpha * r) / r;
    if (z < SERIES_LIMIT)
        return pow(alpha, 6) / 2 * gamma_series(3, z);
    return (1 - exp(-z) * (1 + z + z * z / 2)) / (r2 * r2 * r2);
}

double split_force(const Split *split, double r) {
    if (split->kind == SPLIT_PROLATE)
        return prolate_force(split, r);
    const double alpha = split->alpha, r2 = r * r, z = alpha * alpha * r2;
    if (split->kind == SPLIT_GAUSSIAN) {
        if (z < SERIES_LIMIT)
            return 2 * alpha * alpha * alpha / SQRT_PI * gamma_series(1.5, z);
        return (erf(alpha * r) / r - 2 * alpha / SQRT_PI * exp(-z)) / r2;
    }
    if (z < SERIES_LIMIT)
        return pow(alpha, 8) * gamma_series(4, z);
    return 6 * (1 - exp(-z) * (1 + z + z * z / 2 + z * z * z / 6)) / (r2 * r2 * r2 * r2);
}

double split_spectrum(const Split *split, double k) {
    if (split->kind == SPLIT_PROLATE)
        return prolate_spectrum(split, k);
    const double alpha = split->alpha, b = k / (2 * alpha), gaussian = exp(-b * b);
    if (split->kind == SPLIT_GAUSSIAN)
        return 4 * PI * gaussian;
    const double shape = (1 - 2 * b * b) * gaussian + 2 * SQRT_PI * b * b * b * erfc(b);
    return PI * SQRT_PI / 3 * alpha * alpha * alpha * shape;
}

double split_spectrum_slope(const Split *split, double k) {
    if (split->kind == SPLIT_PROLATE)
        return prolate_spectrum_slope(split, k);
    const double alpha = split->alpha, b = k / (2 * alpha), gaussian = exp(-b * b);
    if (split->kind == SPLIT_GAUSSIAN)
        return -4 * PI * b / alpha * gaussian;
    return PI * SQRT_PI * alpha * alpha * b * (SQRT_PI * b * erfc(b) - gaussian);
}

double split_rest_integral(const Split *split) {
    return split->kind == SPLIT_PROLATE ? prolate_rest_integral(split) : PI / (split->alpha * split->alpha);
}
