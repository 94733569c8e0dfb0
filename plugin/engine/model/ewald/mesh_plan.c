#include "model/ewald/mesh_plan.h"

#include <math.h>

// The aliases' power falls as their frequency to the 4 - 2 * order, or faster.
enum { ALIASES = 30 };

// The squared transform of the spline's values on the mesh points.
static double spline_modulus(int order, int index, int size) {
    double weights[MESH_MAX_ORDER], slopes[MESH_MAX_ORDER], real = 0, imaginary = 0;
    mesh_spline(order, 0, weights, slopes);
    for (int i = 0; i < order; i++) {
        const double angle = 2 * PI * index * i / size;
        real += weights[i] * cos(angle);
        imaginary += weights[i] * sin(angle);
    }
    return real * real + imaginary * imaginary;
}

static AxisFactor interpolating_factor(int order, int m, int size) {
    double modulus = spline_modulus(order, m, size);
    if (modulus < 1e-7) // an odd order vanishes at size / 2, and stock takes the neighbours' mean there
        modulus = (spline_modulus(order, m - 1, size) + spline_modulus(order, m + 1, size)) / 2;
    return (AxisFactor){1 / modulus, m, (double)m * m};
}

// Gives the least mean square force error between two charges placed at random.
static AxisFactor least_squares_factor(const MeshPlan *plan, int m, int size) {
    if (m == 0)
        return (AxisFactor){1, 0, 0};
    double own = 0, total = 0, first = 0, second = 0;
    for (int alias = -ALIASES; alias <= ALIASES; alias++) {
        const double frequency = m + (double)alias * size;
        const double power = pow(window_transform(plan->order, &plan->blend, 2 * PI * frequency / size), 2);
        if (alias == 0)
            own = power;
        total += power;
        first += power * frequency;
        second += power * frequency * frequency;
    }
    return (AxisFactor){own / (total * total), first / total, second / total};
}

AxisFactor mesh_axis_factor(const MeshPlan *plan, int axis, int index) {
    const int size = plan->size[axis], m = index < (size + 1) / 2 ? index : index - size;
    return plan->split.kind == SPLIT_PROLATE ? least_squares_factor(plan, m, size)
                                             : interpolating_factor(plan->order, m, size);
}
