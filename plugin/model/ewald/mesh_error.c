// Integrals over the wave vectors that the mesh holds, a cube, by the midpoint rule on one octant.
#include "model/ewald/mesh_error.h"

#include "base/box.h"

#include <math.h>

enum { NODES = 16, SHELLS = 3 * NODES * (NODES - 1) / 2 + 1, ALIASES = 3 };

// What the spline does to one wave number along one axis. Amplitudes are relative to the wave's own.
typedef struct Aliasing {
    double power;   // of all its aliases
    double excess;  // what they add to the mean square wave number
    double nearest; // the amplitudes of the two nearest
} Aliasing;

static Aliasing aliasing_at(int order, double k, double period) {
    Aliasing sums = {0};
    for (int alias = -ALIASES; alias <= ALIASES; alias++) {
        if (alias == 0)
            continue;
        const double shifted = k + alias * period, amplitude = pow((alias % 2 ? -k : k) / shifted, order);
        sums.power += amplitude * amplitude;
        sums.excess += amplitude * amplitude * (shifted * shifted - k * k);
        sums.nearest += alias * alias == 1 ? amplitude : 0;
    }
    sums.excess /= 1 + sums.power;
    return sums;
}

// The squared force of the waves outside the cube. The integrand falls as k^-4 or faster.
static double missed_waves(const Split *split, double nyquist) {
    const double step = 0.5;
    double sum = 0;
    for (int i = 0; i * step < 4 * nyquist; i++) {
        const double k = nyquist + (i + 0.5) * step, spectrum = split_spectrum(split, k);
        const double share_outside = fmin(3 * (1 - nyquist / k), 1);
        sum += share_outside * spectrum * spectrum;
    }
    return sum * step / (2 * PI * PI);
}

// The squared distance of node (x, y, z) from the origin is 3/4 plus twice the sum of these.
static int shell_part(int node) {
    return node * (node + 1) / 2;
}

MeshError mesh_error(const Split *split, int order, double spacing) {
    const double nyquist = PI / spacing, step = nyquist / NODES;
    Aliasing axis[NODES];
    double spectra[SHELLS];
    for (int node = 0; node < NODES; node++)
        axis[node] = aliasing_at(order, (node + 0.5) * step, 2 * nyquist);
    for (int shell = 0; shell < SHELLS; shell++)
        spectra[shell] = split_spectrum(split, step * sqrt(0.75 + 2 * shell));

    double aliased = 0, ripple[2] = {0};
    for (int node = 0; node < NODES * NODES * NODES; node++) {
        const int x = node % NODES, y = node / NODES % NODES, z = node / (NODES * NODES);
        const int shell = shell_part(x) + shell_part(y) + shell_part(z);
        const double k2 = step * step * (0.75 + 2 * shell), spectrum = spectra[shell];
        const double across = axis[y].power + axis[z].power * (1 + axis[y].power);
        const double power = axis[x].power + across * (1 + axis[x].power);
        const double excess = axis[x].excess + axis[y].excess + axis[z].excess;
        // The least-squares influence function keeps k2 / (k2 + lost) of the wave's squared force.
        const double lost = power * (2 + power) * (k2 + excess) + excess, damped = spectrum / (k2 + lost);
        aliased += damped * spectrum * lost / k2;
        const bool in_tail = split->kind == SPLIT_PROLATE && k2 > split->bandwidth * split->bandwidth;
        ripple[in_tail] += damped * axis[x].nearest * (1 + across);
    }
    const double measure = pow(step / PI, 3);
    // The self energy ripples as a cosine along each axis. The tail oscillates, so it can't be relied on to
    // cancel.
    const double amplitude = measure * (fabs(ripple[0]) + fabs(ripple[1]));
    return (MeshError){sqrt(measure * aliased + missed_waves(split, nyquist)),
                       sqrt(1.5) * 2 * nyquist * amplitude};
}
