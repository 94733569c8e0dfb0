#include "model/ewald/window.h"

#include <math.h>

void mesh_spline(int order, double fraction, double *weights, double *slopes) {
    weights[0] = 1;
    for (int points = 2; points <= order; points++) {
        double left = 0;
        weights[points - 1] = 0;
        for (int i = 0; i < points; i++) {
            const double right = weights[i];
            slopes[i] = left - right;
            weights[i] = ((fraction + points - 1 - i) * left + (i + 1 - fraction) * right) / (points - 1);
            left = right;
        }
    }
}

static void add_spline(int order, double share, double fraction, double *weights, double *slopes) {
    double own_weights[MESH_MAX_ORDER] = {0}, own_slopes[MESH_MAX_ORDER] = {0};
    if (share == 0)
        return;
    mesh_spline(order, fraction, own_weights, own_slopes);
    for (int i = 0; i < order; i++) {
        weights[i] += share * own_weights[i];
        slopes[i] += share * own_slopes[i];
    }
}

void window_weights(int order, const WindowBlend *blend, double fraction, double *weights, double *slopes) {
    for (int i = 0; i < order; i++)
        weights[i] = slopes[i] = 0;
    add_spline(order, window_plain_share(blend), fraction, weights, slopes);
    for (int first = 0; first < 2; first++)
        add_spline(order - 1, blend->next / 2, fraction, weights + first, slopes + first);
    for (int first = 0; first < 3; first++)
        add_spline(order - 2, first == 1 ? blend->middle : blend->outer / 2, fraction, weights + first,
                   slopes + first);
}

// Newton's interpolation, which is exact for them.
void window_polynomials(int order, const WindowBlend *blend, double *coefficients) {
    double nodes[MESH_MAX_ORDER] = {0}, values[MESH_MAX_ORDER][MESH_MAX_ORDER] = {0}, slopes[MESH_MAX_ORDER];
    for (int node = 0; node < order; node++) {
        nodes[node] = cos(M_PI * node / (order - 1)) / 2;
        window_weights(order, blend, nodes[node] + 0.5, values[node], slopes);
    }
    for (int i = 0; i < order; i++, coefficients += order) {
        for (int node = 0; node < order; node++)
            coefficients[node] = values[node][i];
        for (int level = 1; level < order; level++)
            for (int n = order - 1; n >= level; n--)
                coefficients[n] = (coefficients[n] - coefficients[n - 1]) / (nodes[n] - nodes[n - level]);
        for (int level = order - 2; level >= 0; level--)
            for (int n = level; n < order - 1; n++)
                coefficients[n] -= nodes[level] * coefficients[n + 1];
    }
}

double window_transform(int order, const WindowBlend *blend, double phase) {
    const double half = phase / 2, sinc = half == 0 ? 1 : sin(half) / half;
    return pow(sinc, order - 2) * (sinc * (window_plain_share(blend) * sinc + blend->next * cos(half)) +
                                   blend->middle + blend->outer * cos(phase));
}
