// What a model holds: its definition, and what follows from that at the present global parameters.
#pragma once

#include "base/index_set.h"
#include "model/definition/spec.h"
#include "model/ewald/mesh_plan.h"
#include "model/lennard_jones/soft_core.h"

#include <stddef.h>

// What global parameters can change. The lists are fixed when the model is made.
typedef struct Perturbation {
    int subset_count;
    int *cores_by_subsets; // subset_count squared; zero where there is no coupling
    SoftCore *cores;       // plain Lennard-Jones, then one for each coupling

    // The soft particles, of which each coupled pair has at least one, and then the others with offsets.
    int *particles, soft_count, particle_count;
    int *ranks; // NULL without offsets and couplings; see model_rank
    // Those that change by a coupling or by offsets of their own. Then, if any particle has offsets, the
    // other exceptions of the listed particles. Each part ascends.
    int *exceptions, changing_count, exception_count;
} Perturbation;

// A derivative has the sum of `factors` times a slot of the gradient; see lambda_derivatives.h.
typedef struct DerivativeTerm {
    int slot, derivative;
    int offset; // that it stands for; negative for a coupling
    double factors[3];
} DerivativeTerm;

// What the latest call of model_update or model_set_globals touched, for the devices' copies.
typedef struct ModelChange {
    IndexSet particles, exceptions; // a new type, dispersion source or end state counts too
    bool table;
    bool perturbation; // cores or derivative terms
} ModelChange;

// Read-only outside plugin/engine/model.
//
// The copy of the spec has use_switch, use_dispersion_correction and periodic_exceptions cleared where the
// method ignores them. Offsets with the same parameter and target add up, as on stock's GPU platforms.
//
// Under LJPME, with c the product of two particles' model_dispersion_source and L the dispersion split's
// potential, a pair inside the cutoff has the energy u(r) - u(cutoff), where u = Lennard-Jones + c L. The
// potential switch scales the Lennard-Jones term of u(r) alone. Every exception adds c L(r), unshifted. The
// mesh includes k = 0.
typedef struct Model {
    ModelSpec spec; // its arrays are the model's own
    double *globals;
    Parameters *particles, *exceptions; // with the offsets applied
    // The partners of particle i in exceptions are exclusions[exclusion_starts[i] .. exclusion_starts[i +
    // 1]).
    int *exclusion_starts, *exclusions; // each particle's partners ascend
    bool *is_pure_exclusion;            // the exception was zero at creation, and must stay so

    Perturbation perturbation;
    DerivativeTerm *derivative_terms; // by ascending slot
    int derivative_term_count;
    ModelChange change;

    // In force, with the defaults and the method taken into account.
    Modifier modifier; // under LJPME, NONE or POTENTIAL_SWITCH
    double lj_cutoff, coulomb_constant;
    ModifiedPower power12, power6, power4;
    bool has_c4; // at creation; if not, no update may bring one

    double reaction_field_k, reaction_field_c; // the pair energy is q q (1/r + k r^2 - c); else zero
    MeshPlan coulomb;                          // Ewald (the split alone), PME and LJPME
    MeshPlan dispersion;                       // LJPME
    MeshRequest stock_coulomb;                 // what stock would use, whichever split is ours
    int ewald_limits[3];                       // Ewald sums |m_a| < ewald_limits[a]

    struct ModelCache *cache;
    Owner owner; // of all its arrays
} Model;

// The same under any mixing: with a table, from the diagonal of the particle's type.
static inline double model_dispersion_source(const Model *model, int particle) {
    const PairAdditions *additions = &model->spec.additions;
    if (additions->mixing != MIXING_TABLE)
        return dispersion_source(&model->particles[particle]);
    return sqrt(fmax(
        additions->table[(size_t)additions->types[particle] * (size_t)(additions->type_count + 1)].c6, 0));
}
