#include "model/ewald/prolate.h"

#include "base/box.h"

#include <math.h>

// The next eigenvalue is about five times the lowest, so each iteration gains that factor.
enum { INVERSE_ITERATIONS = 40 };

// The prolate function solves -((1 - x^2) f')' + c^2 x^2 f = lambda f with the lowest lambda. In the
// orthonormal even Legendre polynomials that operator is tridiagonal and positive definite.
static void lowest_eigenvector(double bandwidth, double *vector) {
    const double c2 = bandwidth * bandwidth;
    double pivot[SPLIT_MAX_TERMS], coupling[SPLIT_MAX_TERMS];
    for (int n = 0; n < SPLIT_MAX_TERMS; n++) {
        const double k = 2.0 * n;
        pivot[n] = k * (k + 1) + c2 * (2 * k * (k + 1) - 1) / ((2 * k + 3) * (2 * k - 1));
        coupling[n] = c2 * (k + 1) * (k + 2) / ((2 * k + 3) * sqrt((2 * k + 1) * (2 * k + 5)));
        if (n > 0)
            pivot[n] -= coupling[n - 1] * coupling[n - 1] / pivot[n - 1];
        vector[n] = n == 0;
    }
    for (int iteration = 0; iteration < INVERSE_ITERATIONS; iteration++) {
        for (int n = 1; n < SPLIT_MAX_TERMS; n++)
            vector[n] -= coupling[n - 1] / pivot[n - 1] * vector[n - 1];
        vector[SPLIT_MAX_TERMS - 1] /= pivot[SPLIT_MAX_TERMS - 1];
        for (int n = SPLIT_MAX_TERMS - 2; n >= 0; n--)
            vector[n] = (vector[n] - coupling[n] * vector[n + 1]) / pivot[n];
        for (int n = SPLIT_MAX_TERMS - 1; n >= 0; n--)
            vector[n] /= vector[0];
    }
}

typedef struct Dual {
    double value, slope;
} Dual;

// The kernel's mean from 0 to x, as a function of y = x^2. The recurrence carries the odd polynomials
// divided by x, so nothing cancels at small x.
static Dual kernel_mean(const Split *split, double y) {
    Dual even = {1, 0}, odd = {1, 0}, mean = {split->legendre[0], 0};
    for (int n = 1; n < split->terms; n++) {
        const double k = 2.0 * n, to_even = 1 / k, to_odd = 1 / (k + 1);
        even = (Dual){((2 * k - 1) * y * odd.value - (k - 1) * even.value) * to_even,
                      ((2 * k - 1) * (odd.value + y * odd.slope) - (k - 1) * even.slope) * to_even};
        // The integral of P_k is (P_k+1 - P_k-1) / (2k + 1).
        const Dual integral = {(even.value - odd.value) * to_odd, (even.slope - odd.slope) * to_odd};
        mean.value += split->legendre[n] * integral.value;
        mean.slope += split->legendre[n] * integral.slope;
        odd.value += (2 * k + 1) * integral.value;
        odd.slope += (2 * k + 1) * integral.slope;
    }
    return mean;
}

// The mean is a polynomial in y, so its values at as many nodes as it has terms give its Chebyshev series.
// That takes a quarter of the recurrence's time to sum, which the Reference platform does for each pair.
static void expand_kernel_mean(Split *split) {
    for (int node = 0; node < split->terms; node++) {
        const double angle = PI * (node + 0.5) / split->terms;
        const Dual mean = kernel_mean(split, (1 + cos(angle)) / 2);
        for (int n = 0; n < split->terms; n++) {
            const double weight = (n == 0 ? 1 : 2) * cos(n * angle) / split->terms;
            split->mean[n] += weight * mean.value;
            split->mean_slope[n] += weight * mean.slope;
        }
    }
}

// By Clenshaw's recurrence, for y from 0 to 1.
static double chebyshev_sum(const double *series, int terms, double y) {
    const double t = 2 * y - 1;
    double last = 0, before = 0;
    for (int n = terms - 1; n > 0; n--) {
        const double next = series[n] - before + 2 * t * last;
        before = last;
        last = next;
    }
    return series[0] - before + t * last;
}

Split prolate_split(double cutoff, double bandwidth) {
    Split split = {.kind = SPLIT_PROLATE, .cutoff = cutoff, .bandwidth = bandwidth};
    double vector[SPLIT_MAX_TERMS], at_one = 0;
    lowest_eigenvector(bandwidth, vector);
    for (; split.terms < SPLIT_MAX_TERMS && fabs(vector[split.terms]) > 1e-19; split.terms++) {
        split.legendre[split.terms] = vector[split.terms] * sqrt(4.0 * split.terms + 1);
        at_one += split.legendre[split.terms];
    }
    // Lowered to zero at the cutoff, so that the force ends there too, and scaled to unit integral.
    for (int n = 1; n < split.terms; n++)
        split.legendre[n] /= 1 - at_one;
    split.edge = at_one / (1 - at_one);
    expand_kernel_mean(&split);
    return split;
}

double prolate_potential(const Split *split, double r) {
    const double x = r / split->cutoff;
    return x >= 1 ? 1 / r : chebyshev_sum(split->mean, split->terms, x * x) / split->cutoff;
}

double prolate_force(const Split *split, double r) {
    const double cutoff = split->cutoff, x = r / cutoff;
    return x >= 1 ? 1 / (r * r * r)
                  : -2 * chebyshev_sum(split->mean_slope, split->terms, x * x) / (cutoff * cutoff * cutoff);
}

static double prolate_function(const Split *split, double x) {
    double even = 1, odd = x, sum = split->legendre[0] + split->edge;
    for (int n = 1; n < split->terms; n++) {
        const double k = 2.0 * n;
        even = ((2 * k - 1) * x * odd - (k - 1) * even) / k;
        odd = ((2 * k + 1) * x * even - k * odd) / (k + 1);
        sum += split->legendre[n] * even;
    }
    return sum;
}

// Inside its band the prolate function is its own Fourier transform.
static double transform_in_band(const Split *split, double a) {
    const double shape = prolate_function(split, a / split->bandwidth) / prolate_function(split, 0);
    return (1 + split->edge) * shape - split->edge * (a > 0 ? sin(a) / a : 1);
}

// Legendre polynomials transform to spherical Bessel functions. The errors of their upward recurrence grow
// more slowly than the coefficients fall, outside the band.
static double transform_out_of_band(const Split *split, double a) {
    double even = sin(a) / a, odd = (even - cos(a)) / a, sum = split->legendre[0] * even;
    for (int n = 1; n < split->terms; n++) {
        even = (4 * n - 1) / a * odd - even;
        odd = (4 * n + 1) / a * even - odd;
        sum += (n % 2 ? -even : even) * split->legendre[n];
    }
    return sum;
}

double prolate_spectrum(const Split *split, double k) {
    const double a = k * split->cutoff;
    return 4 * PI * (a <= split->bandwidth ? transform_in_band(split, a) : transform_out_of_band(split, a));
}

// Uses P'_k+1 = P'_k-1 + (2k + 1) P_k.
static double prolate_function_slope(const Split *split, double x) {
    double even = 1, odd = x, even_slope = 0, sum = 0;
    for (int n = 1; n < split->terms; n++) {
        const double k = 2.0 * n;
        even_slope += (2 * k - 1) * odd;
        even = ((2 * k - 1) * x * odd - (k - 1) * even) / k;
        odd = ((2 * k + 1) * x * even - k * odd) / (k + 1);
        sum += split->legendre[n] * even_slope;
    }
    return sum;
}

static double slope_in_band(const Split *split, double a) {
    const double shape_slope =
        prolate_function_slope(split, a / split->bandwidth) / (split->bandwidth * prolate_function(split, 0));
    return (1 + split->edge) * shape_slope - split->edge * (a > 0 ? (cos(a) - sin(a) / a) / a : 0);
}

// Uses j'_k = k j_k / a - j_k+1.
static double slope_out_of_band(const Split *split, double a) {
    double even = sin(a) / a, odd = (even - cos(a)) / a, sum = -split->legendre[0] * odd;
    for (int n = 1; n < split->terms; n++) {
        even = (4 * n - 1) / a * odd - even;
        odd = (4 * n + 1) / a * even - odd;
        sum += (n % 2 ? -1 : 1) * (2 * n * even / a - odd) * split->legendre[n];
    }
    return sum;
}

double prolate_spectrum_slope(const Split *split, double k) {
    const double a = k * split->cutoff;
    return 4 * PI * split->cutoff *
           (a <= split->bandwidth ? slope_in_band(split, a) : slope_out_of_band(split, a));
}

double prolate_rest_integral(const Split *split) {
    const double second_moment = split->legendre[0] / 3 + 2 * split->legendre[1] / 15;
    return 2 * PI * split->cutoff * split->cutoff * second_moment;
}
