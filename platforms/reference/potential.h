// The interaction of two particles in direct space.
#pragma once

#include "model/model.h"

typedef struct PairTerms {
    Interaction coulomb, lennard_jones;
} PairTerms;

// Of two particles inside the cutoff that have no exception. Here and below, the Lennard-Jones terms that
// perturbed.h adds are left out.
PairTerms potential_of_pair(const Model *model, int i, int j, double r);

// An exception's own terms, less what reciprocal space counts for its two particles.
PairTerms potential_of_exception(const Model *model, int index, double r);

// The energy that goes with the product of two particles' charges, and of their dispersion sources.
double potential_per_charges(const Model *model, double r, bool is_excluded);
double potential_per_dispersion_sources(const Model *model, double r, bool is_excluded);
