// The mesh that sums a split's smooth part, and its influence function.
#pragma once

#include "base/box.h"
#include "model/ewald/split.h"
#include "model/ewald/window.h"

typedef struct MeshPlan {
    Split split;
    int order; // points of the window that spreads and gathers
    int size[3];
    WindowBlend blend; // zero for stock's splits
} MeshPlan;

// With Q the unnormalised transform of the spread sources, the energy is strength/(2V) * sum G(m) |Q(m)|^2.
// The strength is Coulomb's constant for charges, and -1 for dispersion sources sqrt(C6).
//
//   G(m) = split_spectrum(|k|) * weight_x * weight_y * weight_z / D,   k = 2 pi sum_a m_a b_a
//
// where b are the reciprocal vectors, and m_a is index_a, or index_a - size_a from (size_a + 1) / 2 on.
// For dispersion D = 1. For Coulomb G(0) = 0 and
//
//   D = (2 pi)^2 * (sum_a square_a b_a.b_a + sum_{a != c} mean_a mean_c b_a.b_c).
//
// Where an index is size / 2 the sign of m_a is arbitrary, so G is averaged with its value for those m_a and
// mean_a negated.
typedef struct AxisFactor {
    double weight;
    double mean, square; // of the frequency over its aliases; m and m^2 for stock's influence function
} AxisFactor;

AxisFactor mesh_axis_factor(const MeshPlan *plan, int axis, int index);
