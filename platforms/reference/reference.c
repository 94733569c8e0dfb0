#include "reference/reference.h"

#include "base/memory.h"
#include "model/alchemy/lambda_derivatives.h"
#include "model/state_energies.h"
#include "reference/direct.h"
#include "reference/ewald_sum.h"
#include "reference/mesh_sum.h"
#include "reference/perturbed.h"

#include <stdlib.h>
#include <string.h>

struct Reference {
    Model *model;
    Direct direct;
    EwaldSum ewald;
    MeshSum coulomb, dispersion;
    // Only with derivatives.
    double (*gradient)[3], *potentials, *derivatives;
    Owner owner;
};

static Status allocate(Reference *reference) {
    const Model *model = reference->model;
    TRY(direct_create(&reference->owner, model->spec.particle_count, &reference->direct));
    if (model->spec.method == METHOD_EWALD)
        TRY(ewald_sum_create(&reference->owner, model->ewald_limits, &reference->ewald));
    if (model->spec.alchemy.derivative_count == 0)
        return STATUS_OK;
    TRY(OWN_ARRAY(&reference->owner, reference->gradient, gradient_slot_count(model)));
    TRY(OWN_ARRAY(&reference->owner, reference->potentials, model->perturbation.particle_count));
    return OWN_ARRAY(&reference->owner, reference->derivatives, model->spec.alchemy.derivative_count);
}

Status reference_create(Model *model, Reference **reference) {
    *reference = NULL;
    Reference *made;
    TRY(ALLOCATE(made, 1));
    made->model = model;
    const Status status = allocate(made);
    if (status == STATUS_OK)
        *reference = made;
    else
        reference_destroy(made);
    return status;
}

void reference_destroy(Reference *reference) {
    if (!reference)
        return;
    mesh_sum_free(&reference->coulomb);
    mesh_sum_free(&reference->dispersion);
    owner_release(&reference->owner);
    free(reference);
}

static Status check_positions(const double *positions, int count) {
    for (size_t i = 0; i < 3 * (size_t)count; i++)
        if (!(fabs(positions[i]) <= MAX_COORDINATE))
            return status_fail(STATUS_INVALID,
                               "Particle coordinate is NaN or infinite: %c of particle %zu is %g",
                               (char)('x' + i % 3), i / 3, positions[i]);
    return STATUS_OK;
}

// Like stock, an evaluation gives NaN for such positions, so that its caller can reject them and go on.
static bool has_blown_up(const Reference *reference, const Request *request, const double *positions) {
    return model_has_terms(reference->model, request) &&
           check_positions(positions, reference->model->spec.particle_count) != STATUS_OK;
}

static void fill_with_nan(double *values, size_t count) {
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
}

// All of an evaluation that can fail.
static Status prepare(Reference *reference, const Request *request, const double *positions) {
    Model *model = reference->model;
    if (!model_has_terms(model, request))
        return STATUS_OK;
    bool mesh_changed;
    TRY(check_positions(positions, model->spec.particle_count));
    TRY(model_set_box(model, &request->box, &mesh_changed));
    if (request->reciprocal && model->spec.method >= METHOD_PME)
        TRY(mesh_sum_prepare(&reference->coulomb, &model->coulomb, &request->box));
    if (request->reciprocal && model->spec.method == METHOD_LJPME)
        TRY(mesh_sum_prepare(&reference->dispersion, &model->dispersion, &request->box));
    return STATUS_OK;
}

static Sum start_sum(const Reference *reference, const Request *request, const double *positions,
                     double *forces) {
    return (Sum){.model = reference->model,
                 .box = request->box,
                 .positions = (const double(*)[3])positions,
                 .forces = (double(*)[3])forces};
}

static void add_reciprocal(Reference *reference, SourceKind kind, Sum *sum) {
    const Model *model = reference->model;
    if (kind == SOURCE_DISPERSION)
        mesh_sum_add(&reference->dispersion, &model->dispersion, sum);
    else if (model->spec.method == METHOD_EWALD)
        ewald_sum_add(&reference->ewald, sum);
    else
        mesh_sum_add(&reference->coulomb, &model->coulomb, sum);
}

static void add_reciprocal_sums(Reference *reference, const Request *request, Sum *sum) {
    const int perturbed = reference->model->perturbation.particle_count;
    for (int kind = 0; kind < model_source_kinds(reference->model, request); kind++) {
        add_reciprocal(reference, (SourceKind)kind, sum);
        for (int rank = 0; sum->gradient && rank < perturbed; rank++)
            sum->gradient[kind * perturbed + rank][0] += sum->potentials[rank];
    }
}

static void add_perturbed(Reference *reference, const Request *request, Sum *sum) {
    if (request->direct || model_has_soft_terms(reference->model, request))
        perturbed_add(sum, request, reference->direct.excluded);
}

static void add_terms(Reference *reference, const Request *request, Sum *sum) {
    add_reciprocal_sums(reference, request, sum);
    if (request->direct)
        direct_add(&reference->direct, sum);
    add_perturbed(reference, request, sum);
    model_analyze_constants(reference->model, request, &sum->totals);
}

static void add_terms_of_additions(Reference *reference, const Request *request, Sum *sum) {
    Sum for_gradient = *sum;
    for_gradient.forces = NULL;
    if (sum->gradient && reference->model->spec.particle_offset_count > 0)
        add_reciprocal_sums(reference, request, &for_gradient);
    add_perturbed(reference, request, sum);
    sum->totals.lennard_jones += model_dispersion_correction(reference->model, request);
}

static Status evaluate(Reference *reference, const Request *request, const double *positions, double *forces,
                       double *energy, void (*add)(Reference *, const Request *, Sum *)) {
    const Model *model = reference->model;
    *energy = 0;
    if (has_blown_up(reference, request, positions)) {
        *energy = NAN;
        fill_with_nan(request->forces ? forces : NULL, 3 * (size_t)model->spec.particle_count);
        fill_with_nan(reference->derivatives, (size_t)model->spec.alchemy.derivative_count);
        return STATUS_OK;
    }
    TRY(prepare(reference, request, positions));
    Sum sum = start_sum(reference, request, positions, request->forces ? forces : NULL);
    sum.gradient = reference->gradient;
    sum.potentials = reference->potentials;
    if (sum.gradient)
        memset(sum.gradient, 0, (size_t)gradient_slot_count(model) * sizeof *sum.gradient);
    add(reference, request, &sum);
    *energy = sum.totals.coulomb + sum.totals.lennard_jones;
    model_constant_derivatives(model, request, reference->derivatives);
    for (int i = 0; sum.gradient && i < model->derivative_term_count; i++)
        derivatives_add(&model->derivative_terms[i], sum.gradient[model->derivative_terms[i].slot],
                        reference->derivatives);
    return STATUS_OK;
}

Status reference_evaluate(Reference *reference, const Request *request, const double *positions,
                          double *forces, double *energy) {
    return evaluate(reference, request, positions, forces, energy, add_terms);
}

Status reference_complete(Reference *reference, const Request *request, const double *positions,
                          double *forces, double *energy) {
    return evaluate(reference, request, positions, forces, energy, add_terms_of_additions);
}

const double *reference_derivatives(const Reference *reference) {
    return reference->derivatives;
}

Status reference_analyze(Reference *reference, const Request *request, const double *positions,
                         double *forces, Analysis *analysis) {
    TRY(prepare(reference, request, positions));
    if (forces)
        memset(forces, 0, sizeof(double[3]) * (size_t)reference->model->spec.particle_count);
    Sum sum = start_sum(reference, request, positions, forces);
    sum.wants_virial = true;
    add_terms(reference, request, &sum);
    *analysis = sum.totals;
    return STATUS_OK;
}

typedef struct StatesJob {
    Reference *reference;
    const Request *request;
    Sum sum;
    StateEnergies energies;
} StatesJob;

static void add_state(void *argument, int state) {
    StatesJob *job = argument;
    job->energies.energies[state] +=
        perturbed_energy(job->sum, job->request, job->reference->direct.excluded);
}

static void find_potentials(const StatesJob *job, SourceKind kind) {
    const Trials *trials = &job->energies.trials[kind];
    const size_t width = (size_t)job->sum.model->perturbation.particle_count;
    for (size_t row = 0; trials->count > 0 && row <= (size_t)trials->count; row++) {
        Sum sum = job->sum;
        sum.trial = row > 0 ? trials->sources + (row - 1) * width : NULL;
        sum.potentials = trials->potentials + row * width;
        add_reciprocal(job->reference, kind, &sum);
    }
}

Status reference_state_energies(Reference *reference, const Request *request, const double *positions,
                                const double *states, int state_count, double *differences) {
    if (has_blown_up(reference, request, positions)) {
        fill_with_nan(differences, (size_t)state_count);
        return STATUS_OK;
    }
    TRY(prepare(reference, request, positions));
    StatesJob job = {reference, request, start_sum(reference, request, positions, NULL), {0}};
    const Status status =
        state_energies_begin(&job.energies, reference->model, request, states, state_count, add_state, &job);
    if (status == STATUS_OK) {
        find_potentials(&job, SOURCE_CHARGE);
        find_potentials(&job, SOURCE_DISPERSION);
        state_energies_finish(&job.energies, reference->model, differences);
    }
    owner_release(&job.energies.owner);
    return status;
}
