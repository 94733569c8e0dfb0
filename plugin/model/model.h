// What is computed: a validated copy of a force's definition, and what follows from it without positions.
#pragma once

#include "base/index_set.h"
#include "model/additions.h"
#include "model/alchemy/soft_core.h"
#include "model/ewald/mesh_plan.h"
#include "model/modifier.h"

#include <math.h>
#include <stddef.h>

#define COULOMB_CONSTANT 138.93545764438198 // kJ nm / (mol e^2)

enum { MODEL_MAX_PARTICLES = 100000000, MODEL_MAX_MESH_POINTS = 1000000000 };
enum { MODEL_MAX_EXCEPTIONS = 1000000000, MODEL_MIN_MESH_EDGE = 5, MODEL_MAX_MESH_EDGE = 100000 };
#define MODEL_MAX_COORDINATE 1e9 // nm; anything larger counts as infinite

// In OpenMM's order.
typedef enum Method {
    METHOD_NO_CUTOFF,
    METHOD_CUTOFF_NON_PERIODIC,
    METHOD_CUTOFF_PERIODIC,
    METHOD_EWALD,
    METHOD_PME,
    METHOD_LJPME,
} Method;

typedef enum MeshMethod { MESH_AUTO, MESH_BSPLINE, MESH_PROLATE } MeshMethod;

typedef struct Parameters {
    double charge, sigma, epsilon; // an exception's charge is the product
} Parameters;

static inline bool parameters_are_equal(const Parameters *a, const Parameters *b) {
    return a->charge == b->charge && a->sigma == b->sigma && a->epsilon == b->epsilon;
}

typedef struct Exception {
    int atoms[2];
    Parameters parameters;
} Exception;

// Adds `scale` times a global parameter to a particle or an exception.
typedef struct Offset {
    int global, target;
    Parameters scale;
} Offset;

// Explicit PME parameters, or an alpha of zero.
typedef struct MeshRequest {
    double alpha;
    int size[3];
} MeshRequest;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one a force, so the order serves readers
typedef struct ModelSpec {
    Method method;
    MeshMethod mesh_method;
    double cutoff, switch_distance, solvent_dielectric, tolerance;
    bool use_switch, use_dispersion_correction, periodic_exceptions;
    bool split_is_visible; // a separate reciprocal group, or no direct space
    MeshRequest coulomb_request, dispersion_request;
    int largest_fft_factor; // stock rounds its mesh up to factors this small on this platform; 0: not at all
    bool ljpme_uses_switch; // as stock does on its GPU platforms alone
    PairAdditions additions;
    Alchemy alchemy;
    Box default_box;
    int particle_count, exception_count, global_count, particle_offset_count, exception_offset_count;
    const Parameters *particles;
    const Exception *exceptions;
    const double *global_defaults;
    const Offset *particle_offsets, *exception_offsets;
} ModelSpec;

// Indices from `begin` up to but not including `end`.
typedef struct Range {
    int begin, end;
} Range;

// What global parameters can change. The lists are fixed when the model is made.
typedef struct Perturbation {
    int subset_count;
    int *cores_by_subsets; // subset_count squared; zero where there is no coupling
    SoftCore *cores;       // plain Lennard-Jones, then one for each coupling

    // The soft particles, of which each coupled pair has at least one, and then the others with offsets.
    int *particles, soft_count, particle_count;
    int *ranks; // each particle's place in that list, or -1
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
    bool perturbation; // cores or slope terms
} ModelChange;

// Read-only outside plugin/model.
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
} Model;

static inline bool method_is_periodic(Method method) {
    return method >= METHOD_CUTOFF_PERIODIC;
}

static inline bool method_is_ewald_sum(Method method) {
    return method >= METHOD_EWALD;
}

// The square root of the particle's C6 coefficient.
static inline double dispersion_source(const Parameters *particle) {
    return 2 * sqrt(particle->epsilon) * particle->sigma * particle->sigma * particle->sigma;
}

// The same under any mixing: with a table, from the diagonal of the particle's type.
static inline double model_dispersion_source(const Model *model, int particle) {
    const PairAdditions *additions = &model->spec.additions;
    if (additions->mixing != MIXING_TABLE)
        return dispersion_source(&model->particles[particle]);
    return sqrt(fmax(
        additions->table[(size_t)additions->types[particle] * (size_t)(additions->type_count + 1)].c6, 0));
}

Status model_create(const ModelSpec *spec, Model **model);
void model_destroy(Model *model);

// Without items, the indices below the count.
typedef struct IndexList {
    const int *items;
    int count;
} IndexList;

static inline int index_at(IndexList list, int place) {
    return list.items ? list.items[place] : place;
}

// Where a spec may differ from the model's, besides in its offsets and its globals' defaults. Its particles
// and exceptions are read only at these indices and at the offsets' targets.
typedef struct UpdateScope {
    IndexList particles, exceptions;
    bool additions; // the additions and the alchemy
} UpdateScope;

UpdateScope whole_scope(const ModelSpec *spec);

// Takes new parameters under the rules of updateParametersInContext. Costs in proportion to the scope and the
// offsets. A failure leaves the model as it was.
Status model_update(Model *model, const ModelSpec *spec, const UpdateScope *scope);

// Costs in proportion to the offsets and couplings, and next to nothing when no value changed.
Status model_set_globals(Model *model, const double *values);

// Checks the box against the cutoff, and refines a prolate mesh that it has outgrown; the split stays.
Status model_set_box(Model *model, const Box *box, bool *mesh_changed);

// The parts of one evaluation.
typedef struct Request {
    Box box;
    bool forces, energy, direct, reciprocal;
    unsigned coupling_groups; // a mask of force groups, for the couplings that have their own
} Request;

typedef enum SourceKind { SOURCE_CHARGE, SOURCE_DISPERSION, SOURCE_KINDS } SourceKind;

// How many of those the request sums in reciprocal space.
static inline int model_source_kinds(const Model *model, const Request *request) {
    return request->reciprocal
               ? method_is_ewald_sum(model->spec.method) + (model->spec.method == METHOD_LJPME)
               : 0;
}

// Whether any term of the soft particles is requested.
bool model_has_soft_terms(const Model *model, const Request *request);
bool model_has_terms(const Model *model, const Request *request);

// The terms that need no positions. Direct: the dispersion correction and the reaction field's self energy.
// Reciprocal: self and background energy.
double model_constant_energy(const Model *model, const Request *request);
double model_dispersion_correction(const Model *model, const Request *request);

// Apart from the dispersion correction, those terms are these times sums over the particles.
typedef struct SourceWeights {
    double charge_squared, net_charge_squared, dispersion_squared;
} SourceWeights;

SourceWeights model_source_weights(const Model *model, const Request *request);

// The energy of a whole force in two parts, and its virial: minus the energy's derivative by a strain of the
// box and all positions, which for a pair is r times F.
typedef struct Analysis {
    double coulomb, lennard_jones;
    double virial[3][3];
} Analysis;

// Adds the terms that need no positions.
void model_analyze_constants(const Model *model, const Request *request, Analysis *analysis);
