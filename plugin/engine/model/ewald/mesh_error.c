// Integrals over the wave vectors that the mesh holds, a cube, by the midpoint rule on one octant.
#include "model/ewald/mesh_error.h"

#include "base/box.h"

#include <math.h>
#include <stdlib.h>

enum { NODES = 16, SHELLS = 3 * NODES * (NODES - 1) / 2 + 1, ALIASES = 6, HARMONICS = 3 };

// Any split's aliasing is worst below this wave number.
enum { STRONG_WAVES = 24 };

// What the window does to one wave number along one axis. Amplitudes are relative to the wave's own.
typedef struct Aliasing {
    double power;              // of all its aliases
    double excess;             // what they add to the mean square wave number
    double nearest[HARMONICS]; // the amplitudes of the nearest, summed over both sides
} Aliasing;

static Aliasing aliasing_at(const MeshPlan *plan, double k, double spacing) {
    const double own = window_transform(plan->order, &plan->blend, k * spacing);
    Aliasing sums = {0};
    for (int alias = -ALIASES; alias <= ALIASES; alias++) {
        if (alias == 0)
            continue;
        const double shifted = k + 2 * PI * alias / spacing;
        const double amplitude = window_transform(plan->order, &plan->blend, shifted * spacing) / own;
        sums.power += amplitude * amplitude;
        sums.excess += amplitude * amplitude * (shifted * shifted - k * k);
        if (abs(alias) <= HARMONICS)
            sums.nearest[abs(alias) - 1] += amplitude;
    }
    sums.excess /= 1 + sums.power;
    return sums;
}

static double worst_wave(const MeshPlan *plan, double spacing) {
    double worst = 0;
    for (int k = 1; k <= STRONG_WAVES && k * spacing < PI; k++)
        worst = fmax(worst,
                     split_spectrum(&plan->split, k) * sqrt(aliasing_at(plan, k, spacing).excess) / (k * k));
    return worst;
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

MeshError mesh_error(const MeshPlan *plan, double spacing) {
    const Split *split = &plan->split;
    const double nyquist = PI / spacing, step = nyquist / NODES;
    Aliasing axis[NODES];
    double spectra[SHELLS];
    for (int node = 0; node < NODES; node++)
        axis[node] = aliasing_at(plan, (node + 0.5) * step, spacing);
    for (int shell = 0; shell < SHELLS; shell++)
        spectra[shell] = split_spectrum(split, step * sqrt(0.75 + 2 * shell));

    double aliased = 0, ripple[HARMONICS][2] = {0};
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
        for (int harmonic = 0; harmonic < HARMONICS; harmonic++)
            ripple[harmonic][in_tail] += damped * axis[x].nearest[harmonic] * (1 + across);
    }
    const double measure = pow(step / PI, 3);
    // The self energy ripples as a few cosines along each axis. The tail oscillates, so it can't be relied on
    // to cancel.
    double slope = 0;
    for (int harmonic = 0; harmonic < HARMONICS; harmonic++)
        slope = hypot(slope, (harmonic + 1) * (fabs(ripple[harmonic][0]) + fabs(ripple[harmonic][1])));
    return (MeshError){sqrt(measure * aliased + missed_waves(split, nyquist)),
                       sqrt(1.5) * 2 * nyquist * measure * slope, worst_wave(plan, spacing)};
}
