// A generalized Born model of the solvent. With a_i an atom's radius and s_i its scaled radius:
//
//     I_i   = sum over j of 1 / (4 pi r^4), integrated over the sphere s_j outside the sphere a_i; and necks
//     1/B_i = 1 / a_i - tanh(alpha p - beta p^2 + gamma p^3) / (a_i + offset),  p = a_i I_i
//     f     = sqrt(r^2 + B_i B_j exp(-r^2 / (4 B_i B_j)))
//
// A pair has the energy -q_i q_j (solute - solvent exp(-kappa f)) (1 / f - shift). An atom has half of that
// with itself, but without the shift, and surface / B_i^6.
#pragma once

#include <stdbool.h>

typedef struct SolventAtom {
    double charge, radius, scaled_radius;
    double alpha, beta, gamma, surface;
    int neck_type;
} SolventAtom;

// Up to a_i + a_j + neck_gap, it adds height / (1 + 100 d^2 + 300000 d^6) to I_i, with d = r - peak.
typedef struct Neck {
    double peak, height;
} Neck;

typedef struct Solvent {
    double solute, solvent; // Coulomb's constant over each one's dielectric constant
    double kappa, shift, offset, neck_gap;
    bool has_plain_radii; // 1/B_i = 1 / a_i - I_i
    // Where one sphere lies inside another, the integral also covers the whole shells between them.
    bool counts_whole_shells;
    int neck_types;    // zero without necks
    const Neck *necks; // at i's type + neck_types * j's type
    const SolventAtom *atoms;
} Solvent;
