// The particles and exceptions whose terms depend on global parameters.
#pragma once

#include "model/definition/offsets.h"
#include "model/state/request.h"

// Also sets Model.is_pure_exclusion.
Status perturbation_create(Model *model, const OffsetTable *particle_offsets,
                           const OffsetTable *exception_offsets);

// The particle's place in Perturbation.particles, or -1.
static inline int model_rank(const Model *model, int particle) {
    return model->perturbation.ranks ? model->perturbation.ranks[particle] : -1;
}

// The soft particles have all of their Lennard-Jones pairs computed apart from the others'.
static inline bool model_is_soft(const Model *model, int particle) {
    return (unsigned)model_rank(model, particle) < (unsigned)model->perturbation.soft_count;
}

static inline int model_subset(const Model *model, int particle) {
    return model->spec.alchemy.subsets ? model->spec.alchemy.subsets[particle] : 0;
}

// One for each coupling, after that of the pairs which have none.
static inline int model_core_count(const Model *model) {
    return 1 + model->spec.alchemy.coupling_count;
}

// An index of Perturbation.cores.
static inline int model_core_of_subsets(const Model *model, int first, int second) {
    return model->perturbation.cores_by_subsets[first * model->perturbation.subset_count + second];
}

static inline int model_core_of_pair(const Model *model, const int atoms[2]) {
    return model_core_of_subsets(model, model_subset(model, atoms[0]), model_subset(model, atoms[1]));
}

bool model_core_is_requested(const Model *model, const Request *request, int core);

// Whether any term of the soft particles is requested.
bool model_has_soft_terms(const Model *model, const Request *request);

// That the table gives each pair with a soft particle a sigma and an epsilon.
Status validate_soft_types(const Model *model, const PairAdditions *additions);

// A particle's Lennard-Jones parameters in states A and B, in the form that mixes by a sum or a product:
// sigma / 2, or its root for geometric mixing; and 2 sqrt(epsilon). With a table, the width is the type.
typedef struct MixingValues {
    double width[2], depth[2];
} MixingValues;

MixingValues model_mixing_values(const Model *model, int particle, const Parameters *state_a);
PairEnds model_pair_ends(const Model *model, const MixingValues *first, const MixingValues *second);
PairEnds model_exception_ends(const Model *model, int exception);

// Of a pair inside the Lennard-Jones cutoff. Under LJPME it has the shift.
Reshaping model_reshaping(const Model *model, double r);
