#include "nonbonded/direct/exceptions.h"

#include "base/memory.h"
#include "nonbonded/direct/exception_arguments.h"
#include "pairs/layout.h"
#include "pairs/pair_pass.h"

#include <stdlib.h>

extern const KernelFile nonbonded_direct_exception_pairs_cl;

static void write_source(const ListedPairs *listed, bool is_analysis, ProgramText *text) {
    const Potential *potential = ((const Exceptions *)listed)->potential;
    define_cutoff(text, potential->cutoff);
    potential_define(potential, text);
    define_int(text, "ANALYSIS", is_analysis);
    program_include(text, &nonbonded_direct_exception_pairs_cl);
}

static Status launch(const ListedPairs *listed, const Quads *quads, QuadJob job, Chain *chain) {
    const Exceptions *exceptions = (const Exceptions *)listed;
    const Payload *payload = &exceptions->potential->particles->payload;
    job.pair_arguments = ARGUMENTS(PAIR_SOURCE_ARGUMENTS);
    return quads_launch(quads, listed->module.runtime, &job, chain);
}

static const PairSourceMethods SOURCE = {write_source, launch, TALLY_PARTS};

// Among the partners of the lower atom; -1 if the two are no pair.
static int entry_of(const Model *model, int first, int second) {
    const int low = first < second ? first : second, high = first < second ? second : first;
    int begin = model->exclusion_starts[low], end = model->exclusion_starts[low + 1];
    while (begin < end) {
        const int middle = begin + (end - begin) / 2;
        if (model->exclusions[middle] == high)
            return middle;
        if (model->exclusions[middle] < high)
            begin = middle + 1;
        else
            end = middle;
    }
    return -1;
}

static int entry_count(const Model *model) {
    return model->exclusion_starts[model->spec.particle_count];
}

// In the order of their entries, and so of their atoms.
static Status list_pairs(const Particles *particles, Interactions *listed) {
    const Model *model = particles->model;
    const bool lists_all =
        method_is_ewald_sum(model->spec.method) || model->spec.additions.full_reaction_field;
    BondedAtoms *pairs = NULL;
    bool *has_term = NULL;
    TRY(OWN_ARRAY(particles->owner, pairs, model->spec.exception_count));
    TRY(ALLOCATE(has_term, entry_count(model)));
    for (int i = 0; i < model->spec.exception_count; i++) {
        const int *atoms = model->spec.exceptions[i].atoms;
        has_term[entry_of(model, atoms[0], atoms[1])] = !model->is_pure_exclusion[i];
    }
    *listed = (Interactions){pairs, 0};
    for (int atom = 0; atom < model->spec.particle_count; atom++)
        for (int entry = model->exclusion_starts[atom]; entry < model->exclusion_starts[atom + 1]; entry++)
            if (model->exclusions[entry] > atom && (lists_all || has_term[entry]))
                pairs[listed->count++] = (BondedAtoms){.kind = LISTED_PAIR,
                                                       .atoms = {atom, model->exclusions[entry], -1, -1},
                                                       .first_term = entry,
                                                       .term_count = has_term[entry]};
    free(has_term);
    return STATUS_OK;
}

Status exceptions_initialize(Exceptions *exceptions, const Potential *potential, const Particles *particles) {
    const KernelConfig *config = &particles->runtime->config;
    const Model *model = particles->model;
    Interactions pairs;
    TRY(list_pairs(particles, &pairs));
    if (pairs.count == 0)
        return STATUS_OK;
    exceptions->potential = potential;
    TRY(own_buffer(particles->owner, config, (DeviceType){DEVICE_INT32, 1}, (size_t)entry_count(model),
                   &exceptions->occupants));
    TRY(own_buffer(particles->owner, config, config_real(config, 4), (size_t)model->spec.exception_count,
                   &exceptions->rows));
    return listed_pairs_initialize(&exceptions->listed, particles->runtime, &SOURCE, pairs);
}

void exceptions_release(Exceptions *exceptions) {
    listed_pairs_release(&exceptions->listed);
}

// Swapped molecules have the same exceptions, of which the same are pure exclusions.
static Status find_occupants(const Particles *particles, int *occupants) {
    const Model *model = particles->model;
    for (int i = 0; i < model->spec.exception_count; i++) {
        const int *ends = model->spec.exceptions[i].atoms;
        if (model->is_pure_exclusion[i])
            continue;
        const int entry =
            entry_of(model, particles_place(particles, ends[0]), particles_place(particles, ends[1]));
        if (entry < 0)
            return status_fail(STATUS_INVALID, "exception %d has been swapped with a pair that has none", i);
        occupants[entry] = i;
    }
    return STATUS_OK;
}

Status exceptions_place(const Exceptions *exceptions) {
    if (!exceptions->potential)
        return STATUS_OK;
    const Particles *particles = exceptions->potential->particles;
    int *occupants = NULL;
    TRY(ALLOCATE(occupants, exceptions->occupants.size));
    Status status = find_occupants(particles, occupants);
    if (status == STATUS_OK)
        status = config_upload(&particles->runtime->config, &exceptions->occupants, occupants);
    free(occupants);
    return status;
}

Status exceptions_write(const Exceptions *exceptions, int exception) {
    if (!exceptions->potential)
        return STATUS_OK;
    const Particles *particles = exceptions->potential->particles;
    const Model *model = particles->model;
    if (model->is_pure_exclusion[exception])
        return STATUS_OK;
    const Parameters *own = &model->exceptions[exception];
    const bool has_lj =
        own->epsilon != 0 && model_core_of_pair(model, model->spec.exceptions[exception].atoms) == 0;
    const double row[4] = {model->coulomb_constant * own->charge, has_lj ? own->sigma : 0,
                           has_lj ? 4 * own->epsilon : 0};
    return row_scatter_write(&particles->runtime->scatter, &exceptions->rows, exception, row);
}
