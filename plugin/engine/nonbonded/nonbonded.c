#include "nonbonded/nonbonded.h"

#include "base/memory.h"
#include "nonbonded/analysis.h"
#include "nonbonded/parameter_upload.h"
#include "nonbonded/state_scan.h"

#include <stdlib.h>
#include <string.h>

struct Nonbonded {
    Runtime *runtime;
    Model *model;
    const int *derivative_columns;
    Parts parts;
    ParameterUpload upload;
    StateScan states;
    Box box; // that the model has
    long long evaluations;
    SharingRole role;
    Owner owner;
};

static bool is_first_domain(const Nonbonded *force) {
    return force->runtime->config.domain == 0;
}

// The modules' order is that of their stages. The exceptions fill the room that the last pairs leave.
static Status initialize(Nonbonded *force, bool swaps_may_differ) {
    const Model *model = force->model;
    Parts *parts = &force->parts;
    TRY(particles_initialize(&parts->particles, &force->owner, force->runtime, force->model));
    TRY(parameter_upload_initialize(&force->upload, parts, swaps_may_differ));
    if (is_first_domain(force) && method_is_ewald_sum(model->spec.method))
        TRY(reciprocal_initialize(&parts->reciprocal, &parts->particles));
    TRY(perturbed_initialize(&parts->perturbed, force->runtime, &parts->direct));
    TRY(displaced_initialize(&parts->displaced, force->runtime, &parts->direct));
    TRY(direct_initialize(&parts->direct, &parts->particles));
    if (is_first_domain(force))
        TRY(exceptions_initialize(&parts->exceptions, &parts->direct.potential, &parts->particles));
    if (is_first_domain(force) && (model->perturbation.soft_count > 0 || model->derivative_term_count > 0))
        TRY(perturbed_make_ready(&parts->perturbed, force->derivative_columns));
    if (parts->perturbed.potentials.size > 0)
        parts->reciprocal.watched =
            (ProbeAtoms){&parts->perturbed.data.perturbed_atoms, &parts->perturbed.potentials, 0};
    return STATUS_OK;
}

Status nonbonded_create(Runtime *runtime, Model *model, const NonbondedOptions *options, Nonbonded **force) {
    TRY(ALLOCATE(*force, 1));
    **force =
        (Nonbonded){.runtime = runtime, .model = model, .derivative_columns = options->derivative_columns};
    const Status status = initialize(*force, options->swaps_may_differ);
    if (status != STATUS_OK) {
        nonbonded_destroy(*force);
        *force = NULL;
    }
    return status;
}

void nonbonded_destroy(Nonbonded *force) {
    if (!force)
        return;
    runtime_remove(&force->upload.module);
    reciprocal_release(&force->parts.reciprocal);
    runtime_remove(&force->parts.perturbed.module);
    displaced_release(&force->parts.displaced);
    exceptions_release(&force->parts.exceptions);
    pair_pass_release(&force->parts.direct.pass);
    payload_release(&force->parts.particles.payload);
    owner_release(&force->owner);
    free(force);
}

void nonbonded_take_change(Nonbonded *force) {
    parameter_upload_take_change(&force->upload);
}

Status nonbonded_store_changed_charges(Nonbonded *force, const OpenMMBuffers *buffers) {
    const IndexSet *changed = &force->model->change.particles;
    Runtime *runtime = force->runtime;
    TRY(runtime_take_buffers(runtime, buffers));
    row_scatter_begin(&runtime->scatter, runtime->config.stream);
    for (int i = 0; i < changed->count; i++)
        TRY(particles_write_openmm_charge(&force->parts.particles, changed->items[i]));
    return row_scatter_end(&runtime->scatter);
}

Status nonbonded_store_all_charges(Nonbonded *force, const OpenMMBuffers *buffers, bool *is_done) {
    Runtime *runtime = force->runtime;
    *is_done = parameter_upload_is_current(&force->upload);
    if (!*is_done)
        return STATUS_OK;
    TRY(runtime_take_buffers(runtime, buffers));
    Chain openmm = chain_now(&runtime->config, runtime->config.stream);
    TRY(payload_lend_weights(&force->parts.particles.payload, &openmm));
    return schedule_note_openmm_reads(&runtime->schedule);
}

static Status follow_box(Nonbonded *force, const Box *box) {
    if (!force->runtime->config.is_periodic || (force->evaluations > 0 && boxes_are_equal(box, &force->box)))
        return STATUS_OK;
    bool mesh_changed = false;
    TRY(is_first_domain(force) ? model_set_box(force->model, box, &mesh_changed)
                               : box_check(box, force->model->spec.cutoff));
    force->box = *box;
    force->parts.reciprocal.needs_meshes |= mesh_changed;
    force->runtime->needs_refit |= mesh_changed;
    return STATUS_OK;
}

// All but reciprocal space.
static Status select_terms(Nonbonded *force, const Request *request, bool is_analysis) {
    TRY(follow_box(force, &request->box));
    force->evaluations++;
    force->upload.request = *request;
    force->upload.module.task = 1; // the atoms are to be sorted, whatever else has work
    if (request->direct) {
        if (force->role == SHARING_NONE)
            pair_pass_select(&force->parts.direct.evaluator, is_analysis);
        else
            displaced_select(&force->parts.displaced, force->role);
        listed_pairs_select(&force->parts.exceptions.listed, is_analysis);
    }
    perturbed_select(&force->parts.perturbed, request, is_analysis);
    return STATUS_OK;
}

Status nonbonded_select(Nonbonded *force, const Request *request, double *energy) {
    *energy = 0;
    const bool has_terms = is_first_domain(force) ? model_has_terms(force->model, request) : request->direct;
    if (!(request->forces || request->energy) || !has_terms)
        return STATUS_OK;
    TRY(select_terms(force, request, false));
    if (is_first_domain(force) && model_source_kinds(force->model, request) > 0)
        reciprocal_select(&force->parts.reciprocal);
    if (is_first_domain(force) && request->energy)
        *energy = model_constant_energy(force->model, request);
    return STATUS_OK;
}

bool nonbonded_can_share(const Nonbonded *force) {
    return !force->parts.direct.pass.evaluators[EVALUATOR_GENERATED] &&
           force->runtime->config.domain_count == 1;
}

Status nonbonded_set_displaced(Nonbonded *force, const int *particles, int count) {
    Displaced *displaced = &force->parts.displaced;
    const bool are_same = displaced->program && displaced->count == count &&
                          memcmp(displaced->particles, particles, (size_t)count * sizeof *particles) == 0;
    return are_same ? STATUS_OK : displaced_set_particles(displaced, particles, count);
}

void nonbonded_set_role(Nonbonded *force, SharingRole role) {
    force->role = role;
}

SortedSums nonbonded_take_shared(Nonbonded *force) {
    return displaced_take_results(&force->parts.displaced);
}

Status nonbonded_analyze(Nonbonded *force, const OpenMMBuffers *buffers, const Request *request,
                         double *forces, Analysis *analysis) {
    const Request whole = {request->box,
                           true,
                           true,
                           request->direct,
                           request->reciprocal && is_first_domain(force),
                           request->coupling_groups};
    TRY(runtime_open(force->runtime, buffers, &(Evaluation){whole.box, true, true}));
    TRY(select_terms(force, &whole, true));
    *analysis = (Analysis){0};
    if (is_first_domain(force))
        model_analyze_constants(force->model, &whole, analysis);
    return analysis_run(&force->parts, &whole, forces, analysis);
}

Status nonbonded_state_energies(Nonbonded *force, const Request *request, const double *states,
                                int state_count, double *differences) {
    if (!force->parts.perturbed.is_ready) {
        force->upload.everything = true;
        TRY(perturbed_make_ready(&force->parts.perturbed, force->derivative_columns));
    }
    force->upload.request = *request;
    TRY(parameter_upload_send(&force->upload));
    TRY(schedule_synchronize(&force->runtime->schedule));
    return state_scan_run(&force->states, &force->parts, request, states, state_count, differences);
}

Status nonbonded_report(Nonbonded *force, EngineReport *report) {
    TRY(runtime_report(force->runtime, report));
    pair_pass_report(&force->parts.direct.pass, report);
    report->evaluations = force->evaluations;
    return STATUS_OK;
}

PairPass *nonbonded_pass_for(Nonbonded *force, const int *exclusion_starts, const int *exclusions) {
    const Model *model = force->model;
    const size_t count = (size_t)model->spec.particle_count, partners = (size_t)exclusion_starts[count];
    const bool are_same =
        memcmp(exclusion_starts, model->exclusion_starts, (count + 1) * sizeof(int)) == 0 &&
        (partners == 0 || memcmp(exclusions, model->exclusions, partners * sizeof(int)) == 0);
    return are_same ? &force->parts.direct.pass : NULL;
}
