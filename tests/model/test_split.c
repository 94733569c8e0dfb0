// The splits against their definitions, and their polynomials.
#include "model/ewald/mesh_plan.h"
#include "model/ewald/prolate.h"
#include "support/check.h"

#define CUTOFF 0.9

static Split gaussian_split(SplitKind kind, double tolerance) {
    return (Split){.kind = kind, .cutoff = CUTOFF, .alpha = sqrt(-log(2 * tolerance)) / CUTOFF};
}

static double simpson_weight(int i, int steps, double length) {
    return (i == 0 || i == steps ? 1 : 2 + 2 * (i % 2)) * length / (3 * steps);
}

static void test_closed_forms(void) {
    const Split gaussian = gaussian_split(SPLIT_GAUSSIAN, 5e-4),
                dispersion = gaussian_split(SPLIT_DISPERSION, 5e-4);
    const double alpha = gaussian.alpha;
    for (int i = 1; i <= 20; i++) {
        const double r = 0.1 * i, z = alpha * alpha * r * r;
        CHECK_CLOSE(split_potential(&gaussian, r), erf(alpha * r) / r, 1e-14);
        CHECK_CLOSE(split_potential(&dispersion, r), (1 - exp(-z) * (1 + z + z * z / 2)) / pow(r, 6), 1e-9);
    }
    const double tiny[] = {0, 1e-200, 1e-8};
    for (int i = 0; i < 3; i++) {
        CHECK_CLOSE(split_potential(&gaussian, tiny[i]), 2 * alpha / sqrt(PI), 1e-14);
        CHECK_CLOSE(split_force(&gaussian, tiny[i]), 4 * pow(alpha, 3) / (3 * sqrt(PI)), 1e-13);
        CHECK_CLOSE(split_potential(&dispersion, tiny[i]), pow(alpha, 6) / 6, 1e-12);
        CHECK_CLOSE(split_force(&dispersion, tiny[i]), pow(alpha, 8) / 4, 1e-11);
    }
}

static void check_force_is_derivative(const Split *split) {
    const double step = 1e-6;
    for (int i = 1; i <= 30; i++) {
        const double r = 0.047 * i,
                     slope =
                         (split_potential(split, r + step) - split_potential(split, r - step)) / (2 * step);
        CHECK_CLOSE(split_force(split, r) * r, -slope, 1e-8 * split_potential(split, 0));
    }
}

static void check_spectrum_slope(const Split *split) {
    const double step = 1e-4;
    CHECK(split_spectrum_slope(split, 0) == 0);
    for (int i = 1; i <= 40; i++) {
        const double k = 1.37 * i, rise = split_spectrum(split, k + step) - split_spectrum(split, k - step);
        CHECK_CLOSE(split_spectrum_slope(split, k), rise / (2 * step), 1e-9 * split_spectrum(split, 0));
    }
}

// The transform of 1/r is 4 pi / k^2, and the rest is short-ranged.
static void check_coulomb_spectrum(const Split *split, double range) {
    enum { STEPS = 4000 };
    const double wave_numbers[] = {0, 0.7, 5, 11, 12.5, 20, 31, 60};
    for (int n = 0; n < 8; n++) {
        const double k = wave_numbers[n];
        double transform = 0;
        for (int i = 0; i <= STEPS; i++) {
            const double r = range * i / STEPS, rest = 1 - r * split_potential(split, r);
            transform += simpson_weight(i, STEPS, range) * 4 * PI * rest * (k > 0 ? sin(k * r) / k : r);
        }
        CHECK_CLOSE(split_spectrum(split, k), 4 * PI - k * k * transform, 1e-7);
        if (k == 0)
            CHECK_CLOSE(split_rest_integral(split), transform, 1e-11);
    }
}

static void test_dispersion_spectrum(void) {
    enum { STEPS = 20000 };
    const Split split = gaussian_split(SPLIT_DISPERSION, 5e-4);
    const double range = 100;
    for (int k = 0; k < 20; k += 3) {
        double transform = 0;
        for (int i = 0; i <= STEPS; i++) {
            const double r = range * i / STEPS;
            transform += simpson_weight(i, STEPS, range) * 4 * PI * r * split_potential(&split, r) *
                         (k > 0 ? sin(k * r) / k : r);
        }
        CHECK_CLOSE(split_spectrum(&split, k), transform, 1e-5);
    }
}

// Only the true prolate function is its own transform, which the spectrum assumes inside the band.
static void test_prolate(double bandwidth) {
    const Split split = prolate_split(CUTOFF, bandwidth);
    const double inside = CUTOFF * (1 - 1e-14);
    CHECK_CLOSE(split_potential(&split, inside), 1 / CUTOFF, 1e-12);
    CHECK_CLOSE(split_force(&split, inside), 1 / pow(CUTOFF, 3), 1e-12);
    CHECK_CLOSE(split_force(&split, 1e-9), split_force(&split, 0), 1e-12);
    check_force_is_derivative(&split);
    check_spectrum_slope(&split);
    check_coulomb_spectrum(&split, CUTOFF);
}

static double horner(const Polynomial *polynomial, double r, bool double_precision) {
    const double t = r * r - polynomial->centre;
    double sum = 0;
    float rounded = 0;
    for (int i = polynomial->terms - 1; i >= 0; i--) {
        sum = sum * t + polynomial->coefficients[i];
        rounded = rounded * (float)t + (float)polynomial->coefficients[i];
    }
    return double_precision ? sum : rounded;
}

// The force's error is relative to its value at the cutoff. Returns the number of its terms.
static int check_fit(const Split *split, double tolerance, bool double_precision, double force_error) {
    Polynomial potential, force;
    CHECK(split_fit(split, tolerance, double_precision, &potential, &force));
    const double rounding = double_precision ? 1e-14 : 3e-7;
    const double allowed = force_error * split_force(split, CUTOFF) + rounding * split_force(split, 0);
    for (int i = 0; i <= 200; i++) {
        const double r = CUTOFF * i / 200, value = split_potential(split, r);
        CHECK_CLOSE(horner(&potential, r, true), value, (double_precision ? 1e-11 : 2e-7) * value);
        CHECK_CLOSE(r * horner(&force, r, double_precision), r * split_force(split, r), allowed);
    }
    CHECK_CLOSE(horner(&force, CUTOFF, true), split_force(split, CUTOFF), allowed / 20);
    return force.terms;
}

static void test_fits(void) {
    const double tolerances[] = {1e-3, 5e-4, 1e-4, 1e-5, 1e-6}, bandwidths[] = {9.7, 10.4, 12.1, 14.5, 16.8};
    for (int i = 0; i < 5; i++) {
        const double tolerance = tolerances[i];
        const Split splits[] = {prolate_split(CUTOFF, bandwidths[i]),
                                gaussian_split(SPLIT_GAUSSIAN, tolerance),
                                gaussian_split(SPLIT_DISPERSION, tolerance)};
        const int terms = check_fit(&splits[0], tolerance, false, tolerance / 2);
        CHECK(tolerance < 5e-4 || terms <= 7);
        check_fit(&splits[1], tolerance, false, 5e-6);
        check_fit(&splits[2], tolerance, false, 1e-4);
        for (int kind = 0; kind < 3; kind++)
            check_fit(&splits[kind], tolerance, true, 1e-10);
    }
    Polynomial potential, force;
    CHECK(!split_fit(&(Split){.kind = SPLIT_GAUSSIAN, .cutoff = 1, .alpha = 20}, 5e-4, false, &potential,
                     &force));
}

// A B-spline's weights sum to one, and their mean and variance don't depend on the fraction.
static void test_splines(void) {
    for (int order = 4; order <= MESH_MAX_ORDER; order++)
        for (int tenth = 0; tenth <= 10; tenth++) {
            double weights[MESH_MAX_ORDER], slopes[MESH_MAX_ORDER], moments[3] = {0}, drift = 0;
            mesh_spline(order, 0.1 * tenth, weights, slopes);
            for (int i = 0; i < order; i++) {
                for (int power = 0; power < 3; power++)
                    moments[power] += weights[i] * pow(i - 0.1 * tenth - (order - 2) / 2.0, power);
                drift += slopes[i] * i;
            }
            CHECK_CLOSE(moments[0], 1, 1e-14);
            CHECK_CLOSE(moments[1], 0, 1e-14);
            CHECK_CLOSE(moments[2], order / 12.0, 1e-14);
            CHECK_CLOSE(drift, 1, 1e-14);
        }
}

// The weights sum to one, the slopes are theirs, and the transform is that of the weights.
static void test_window_polynomials(int order) {
    const WindowBlend blend = {0.07, -0.06, 0.08};
    double coefficients[MESH_MAX_ORDER * MESH_MAX_ORDER], weights[MESH_MAX_ORDER], slopes[MESH_MAX_ORDER];
    window_polynomials(order, &blend, coefficients);
    for (int step = 0; step <= 7; step++) {
        window_weights(order, &blend, step / 7.0, weights, slopes);
        for (int i = 0; i < order; i++) {
            double weight = 0;
            for (int power = order - 1; power >= 0; power--)
                weight = weight * (step / 7.0 - 0.5) + coefficients[i * order + power];
            CHECK_CLOSE(weight, weights[i], 1e-14);
        }
    }
}

static void test_window(int order) {
    test_window_polynomials(order);
    enum { STEPS = 400 };
    const WindowBlend blend = {0.07, -0.06, 0.08};
    const double phase = 4.5, shift = 1e-6;
    double transform = 0;
    for (int step = 0; step < STEPS; step++) {
        const double fraction = (step + 0.5) / STEPS;
        double weights[3][MESH_MAX_ORDER], slopes[3][MESH_MAX_ORDER], total = 0;
        for (int side = 0; side < 3; side++)
            window_weights(order, &blend, fraction + (side - 1) * shift, weights[side], slopes[side]);
        for (int i = 0; i < order; i++) {
            CHECK_CLOSE(slopes[1][i], (weights[2][i] - weights[0][i]) / (2 * shift), 1e-8);
            total += weights[1][i];
            transform += weights[1][i] * cos(phase * (i - fraction - (order - 2) / 2.0)) / STEPS;
        }
        CHECK_CLOSE(total, 1, 1e-14);
    }
    CHECK_CLOSE(window_transform(order, &blend, phase), transform, 1e-9);
}

int main(void) {
    const Split gaussian = gaussian_split(SPLIT_GAUSSIAN, 5e-4),
                dispersion = gaussian_split(SPLIT_DISPERSION, 5e-4);
    test_closed_forms();
    check_force_is_derivative(&gaussian);
    check_spectrum_slope(&gaussian);
    check_force_is_derivative(&dispersion);
    check_spectrum_slope(&dispersion);
    check_coulomb_spectrum(&gaussian, 2);
    test_dispersion_spectrum();
    test_prolate(9);
    test_prolate(17);
    test_prolate(PROLATE_MAX_BANDWIDTH);
    test_fits();
    test_splines();
    for (int order = 5; order <= MESH_MAX_ORDER; order++)
        test_window(order);
    return 0;
}
