#include "base/memory.h"
#include "bonded/listed_pairs.h"
#include "bonded/lookup.h"
#include "bonded/term_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

BondedTerm harmonic_term(double rest, double stiffness) {
    return (BondedTerm){{rest, stiffness}};
}

// The kernel has the cosine and the sine of a positive multiple of the angle, and no angle.
BondedTerm periodic_term(int periodicity, double phase, double height) {
    const double sine = periodicity < 0 ? -sin(phase) : sin(phase);
    return (BondedTerm){{height, height * cos(phase), height * sine, fabs((double)periodicity)}};
}

static Status compile(Bonded *bonded) {
    KernelConfig boxless = bonded->alone.runtime->config; // so that all Systems share one program
    boxless.is_periodic = false;
    ProgramText text;
    TRY(program_start(&text, &boxless));
    return quads_compile(&bonded->owner, &text, false, &bonded->program, &bonded->kernel);
}

// Most Contexts with listed pairs never get here, so the table and the kernel wait until then.
Status bonded_add_terms(Bonded *bonded, unsigned force_groups, const DeviceBuffer *sums,
                        const DeviceBuffer *energies, Chain *chain) {
    const Runtime *runtime = bonded->alone.runtime;
    TRY(quads_make(&bonded->quads, runtime, bonded_interactions(bonded), (Interactions){0}));
    if (!bonded->program)
        TRY(compile(bonded));
    const QuadJob job = {.kernel = bonded->kernel,
                         .force_groups = force_groups,
                         .terms = bonded->terms,
                         .box_rows = bonded->box_rows,
                         .sums = *sums,
                         .energies = *energies,
                         .energy_columns = 1};
    if (job.sums.size > 0 && job.sums.size < (size_t)bonded->atom_end)
        return status_fail(STATUS_LIMIT, "the unsorted sums lack atoms that have bonded terms");
    return quads_launch(&bonded->quads, runtime, &job, chain);
}

static Status add_unsorted(Module *module, Chain *chain) {
    const DeviceBuffer sums = runtime_unsorted_sums(module->runtime);
    return module->task ? bonded_add_terms((Bonded *)module, module->task, &sums,
                                           &module->runtime->buffers.energy, chain)
                        : STATUS_OK;
}

static const ModuleMethods METHODS = {.add_unsorted = add_unsorted}, NO_METHODS = {0};

Bonded *bonded_of(const Runtime *runtime) {
    return (Bonded *)module_with(runtime, &METHODS);
}

static Status share_terms(Bonded *bonded, Owner *scratch, const BondedTerm *terms) {
    Lookup lookup;
    TRY(lookup_initialize(&lookup, scratch, bonded->interaction_count));
    TRY(OWN_ARRAY(&bonded->owner, bonded->own_terms, bonded->interaction_count));
    for (size_t i = 0; i < bonded->interaction_count; i++) {
        BondedAtoms *own = &bonded->interactions[i];
        const char *values = (const char *)(terms + own->first_term);
        const size_t bytes = (size_t)own->term_count * sizeof *terms;
        bonded->own_terms[i] = own->first_term;
        int *entry = lookup_first(&lookup, values, bytes);
        for (; *entry != 0; entry = lookup_next(&lookup, entry)) {
            const BondedAtoms *other = &bonded->interactions[*entry - 1];
            if (other->term_count == own->term_count && memcmp(values, terms + other->first_term, bytes) == 0)
                break;
        }
        if (*entry == 0)
            *entry = (int)i + 1;
        own->first_term = bonded->interactions[*entry - 1].first_term;
    }
    return STATUS_OK;
}

static void stop_sharing_terms(Bonded *bonded) {
    if (!bonded->own_terms)
        return;
    runtime_retire_plans(bonded->alone.runtime);
    quads_release(&bonded->quads);
    quads_release(&bonded->quads_with_pairs);
    for (size_t i = 0; i < bonded->interaction_count; i++)
        bonded->interactions[i].first_term = bonded->own_terms[i];
    bonded->own_terms = NULL;
}

static Status initialize(Bonded *bonded, Runtime *runtime, const BondedTable *table) {
    const KernelConfig *config = &runtime->config;
    TRY(runtime_add(runtime, &bonded->alone));
    TRY(runtime_add(runtime, &bonded->lent));
    TRY(own_buffer(&bonded->owner, config, config_real(config, 4), table->term_count, &bonded->terms));
    TRY(bonded_set_terms(bonded, 0, table->term_count, table->terms));
    TRY(OWN_COPY(&bonded->owner, bonded->interactions, table->interactions, table->interaction_count));
    for (size_t i = 0; i < table->interaction_count; i++)
        for (int corner = 0; corner < CORNERS; corner++)
            if (table->interactions[i].atoms[corner] >= bonded->atom_end)
                bonded->atom_end = table->interactions[i].atoms[corner] + 1;
    Owner scratch = {0};
    const Status status = share_terms(bonded, &scratch, table->terms);
    owner_release(&scratch);
    return status;
}

Status bonded_create(Runtime *runtime, const BondedTable *table, Bonded **bonded) {
    TRY(ALLOCATE(*bonded, 1));
    **bonded = (Bonded){.alone = {.methods = &METHODS},
                        .lent = {.methods = &NO_METHODS},
                        .interaction_count = table->interaction_count,
                        .box_rows = table->box_rows};
    const Status status = initialize(*bonded, runtime, table);
    if (status != STATUS_OK) {
        bonded_destroy(*bonded);
        *bonded = NULL;
    }
    return status;
}

void bonded_destroy(Bonded *bonded) {
    if (!bonded)
        return;
    runtime_remove(&bonded->alone);
    runtime_remove(&bonded->lent);
    quads_release(&bonded->quads);
    quads_release(&bonded->quads_with_pairs);
    owner_release(&bonded->owner);
    free(bonded);
}

Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms) {
    stop_sharing_terms(bonded);
    return upload_reals(&bonded->terms, bonded->alone.runtime->setup.stream, first, count, terms);
}

// With listed pairs the terms mostly add to the sorted sums, and an update would read unsorted ones for
// nothing. But if another module has those, an update expects nothing in OpenMM's forces.
Status bonded_select(Bonded *bonded, unsigned force_groups) {
    Runtime *runtime = bonded->alone.runtime;
    if (runtime->unsorted_sums.size > 0 || !listed_pairs_exist(runtime))
        TRY(runtime_reserve_unsorted_sums(runtime, (size_t)bonded->atom_end));
    bonded->alone.task = force_groups;
    return STATUS_OK;
}
