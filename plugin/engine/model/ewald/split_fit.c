// Polynomials for a split's smooth part, by weighted least squares in the Chebyshev basis.
#include "base/box.h"
#include "model/ewald/split.h"

#include <float.h>
#include <math.h>

// The nodes are Chebyshev's in r^2, from the cutoff (node 0) down to zero.
enum { NODES = 97, MIN_TERMS = 3 };

// Root mean square errors under the weights below, relative to the function's value at the cutoff.
#define DOUBLE_POTENTIAL_ERROR 1e-12
#define DOUBLE_FORCE_ERROR 1e-11
#define FLOAT_POTENTIAL_ERROR 5e-8
#define FLOAT_FORCE_ERROR 3e-6
#define FLOAT_FORCE_FLOOR 2e-7      // rounding hides anything less
#define FLOAT_DISPERSION_ERROR 5e-5 // at the cutoff this force is a thousandth of the usual total or less
#define PROLATE_FORCE_ERROR 0.25    // times the tolerance; stock's own error is over 2.5 in these units

typedef double SplitFunction(const Split *split, double r);
typedef double WeightFunction(int node);

static double node_angle(int node) {
    return PI * node / (NODES - 1);
}

// Comes close to the least maximum error.
static double even_weight(int node) {
    return (node == 0 || node == NODES - 1 ? 0.5 : 1) / (NODES - 1);
}

// Neighbours in a uniform fluid grow as r^2 and the force is r times the function. The floor stands for the
// bonded atoms, and the heavy first node keeps the force from jumping at the cutoff.
static double fluid_weight(int node) {
    const double x = cos(node_angle(node) / 2), step = sin(node_angle(node) / 2) * PI / 2 / (NODES - 1);
    return node == 0 ? 10 : (5 * pow(x, 4) + 0.02) * step;
}

// A polynomial by its weighted values on the nodes and by its Chebyshev coefficients.
typedef struct Vector {
    double values[NODES], series[POLYNOMIAL_MAX_TERMS];
} Vector;

static double inner_product(const Vector *a, const Vector *b) {
    double sum = 0;
    for (int node = 0; node < NODES; node++)
        sum += a->values[node] * b->values[node];
    return sum;
}

static void project_out(Vector *vector, const Vector *direction) {
    const double share = inner_product(vector, direction) / inner_product(direction, direction);
    for (int node = 0; node < NODES; node++)
        vector->values[node] -= share * direction->values[node];
    for (int n = 0; n < POLYNOMIAL_MAX_TERMS; n++)
        vector->series[n] -= share * direction->series[n];
}

static Polynomial to_powers(const double *series, int terms, double cutoff) {
    Polynomial result = {.terms = terms, .centre = cutoff * cutoff / 2};
    double before[POLYNOMIAL_MAX_TERMS + 1] = {0, 1}, current[POLYNOMIAL_MAX_TERMS + 1] = {1};
    for (int n = 0; n < terms; n++) {
        for (int i = 0; i <= n; i++)
            result.coefficients[i] += series[n] * current[i];
        for (int i = n + 1; i >= 0; i--) {
            const double next = (i > 0 ? 2 * current[i - 1] : 0) - before[i];
            before[i] = current[i];
            current[i] = next;
        }
    }
    for (int i = 0; i < terms; i++)
        result.coefficients[i] *= pow(2 / (cutoff * cutoff), i);
    return result;
}

// Powers of r^2 itself save the kernels a subtraction, but their terms cancel more. They are taken if
// rounding the terms to floats stays below `allowed`.
static void try_centre_at_zero(Polynomial *polynomial, double cutoff, double allowed) {
    Polynomial moved = *polynomial;
    moved.centre = 0;
    double size = 0;
    for (int i = 0; i < moved.terms; i++) {
        for (int k = moved.terms - 2; k >= i; k--)
            moved.coefficients[k] -= polynomial->centre * moved.coefficients[k + 1];
        size += fabs(moved.coefficients[i]) * pow(cutoff, 2 * i);
    }
    if (size * FLT_EPSILON / 2 < allowed)
        *polynomial = moved;
}

static bool fit(const Split *split, SplitFunction *function, WeightFunction *weight, double relative_error,
                Polynomial *result) {
    const double allowed = relative_error * function(split, split->cutoff);
    double scales[NODES];
    Vector basis[POLYNOMIAL_MAX_TERMS] = {0}, residual = {0}; // the polynomial so far, less the function
    for (int node = 0; node < NODES; node++) {
        scales[node] = sqrt(weight(node));
        residual.values[node] = -scales[node] * function(split, split->cutoff * cos(node_angle(node) / 2));
    }
    for (int n = 0; n < POLYNOMIAL_MAX_TERMS; n++) {
        basis[n].series[n] = 1;
        for (int node = 0; node < NODES; node++)
            basis[n].values[node] = scales[node] * cos(n * node_angle(node));
        for (int earlier = 0; earlier < n; earlier++)
            project_out(&basis[n], &basis[earlier]);
        project_out(&residual, &basis[n]);
        if (n + 1 >= MIN_TERMS && sqrt(inner_product(&residual, &residual)) <= allowed) {
            *result = to_powers(residual.series, n + 1, split->cutoff);
            try_centre_at_zero(result, split->cutoff, allowed / 10);
            return true;
        }
    }
    return false;
}

static double float_force_error(SplitKind kind, double tolerance) {
    if (kind == SPLIT_DISPERSION)
        return FLOAT_DISPERSION_ERROR;
    // A Gaussian split has to reproduce stock's sum; the prolate one only has to stay within its own error.
    const double error = PROLATE_FORCE_ERROR * fmin(tolerance, 1e-3);
    return fmax(kind == SPLIT_PROLATE ? error : fmin(error, FLOAT_FORCE_ERROR), FLOAT_FORCE_FLOOR);
}

bool split_fit(const Split *split, double tolerance, bool double_precision, Polynomial *potential,
               Polynomial *force) {
    const double potential_error = double_precision ? DOUBLE_POTENTIAL_ERROR : FLOAT_POTENTIAL_ERROR;
    const double force_error =
        double_precision ? DOUBLE_FORCE_ERROR : float_force_error(split->kind, tolerance);
    return fit(split, split_potential, even_weight, potential_error, potential) &&
           fit(split, split_force, fluid_weight, force_error, force);
}
