// The Lennard-Jones energy that the cutoff and the modifier leave out, for a uniform fluid.
#pragma once

#include "model/definition/spec.h"

enum { REPULSION_POWER = 12, ATTRACTION_POWER = 6 };

// Sums over the particles, for the mixing rules. Start from zero.
typedef struct DispersionMoments {
    double mixed[REPULSION_POWER + 1];    // of sqrt(epsilon) sigma^n
    double own_attraction, own_repulsion; // of epsilon sigma^6 and epsilon sigma^12
} DispersionMoments;

void dispersion_moments_add(DispersionMoments *moments, const Parameters *particle);
void dispersion_moments_merge(DispersionMoments *moments, const DispersionMoments *more);

// Like stock, the correction averages over the N (N + 1) / 2 pairs that include each particle with itself.
// These give twice the sums of those pairs' coefficients.
PairCoefficients dispersion_mixed_sums(const DispersionMoments *moments, Mixing mixing);
PairCoefficients dispersion_table_sums(const PairAdditions *additions, const int *type_sizes);

// The correction times the volume. `tail` has modified_power_left_out for each coefficient.
double dispersion_correction(const PairCoefficients *tail, const PairCoefficients *sums, int particle_count);
