#include "bonded/bonded.h"

#include "base/memory.h"
#include "bonded/arguments.h"
#include "kernel/program.h"
#include "kernel/stages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile bonded_bonded_cl;

BondedTerm harmonic_term(double rest, double stiffness) {
    return (BondedTerm){{rest, stiffness}};
}

// The kernel has the cosine and the sine of a positive multiple of the angle, and no angle.
BondedTerm periodic_term(int periodicity, double phase, double height) {
    const double sine = periodicity < 0 ? -sin(phase) : sin(phase);
    return (BondedTerm){{height, height * cos(phase), height * sine, fabs((double)periodicity)}};
}

static Status send_interactions(Bonded *bonded, const BondedTable *table, int *words) {
    const KernelConfig *config = &bonded->config;
    int *spans = words + 4 * table->interaction_count, last_atom = 0;
    for (size_t i = 0; i < table->interaction_count; i++) {
        const BondedAtoms *interaction = &table->interactions[i];
        memcpy(words + 4 * i, interaction->atoms, sizeof interaction->atoms);
        spans[2 * i] = interaction->first_term;
        spans[2 * i + 1] = interaction->term_count << FORCE_GROUP_BITS | interaction->force_group;
        for (int k = 0; k < 4; k++)
            last_atom = interaction->atoms[k] > last_atom ? interaction->atoms[k] : last_atom;
    }
    if (config->tuning.sums != SUMS_INTEGER)
        TRY(config_allocate(config, config_force_sum(config), (size_t)last_atom + 1, &bonded->sums));
    TRY(config_upload(config, &bonded->atoms, words));
    return config_upload(config, &bonded->spans, spans);
}

static Status initialize(Bonded *bonded, const BondedTable *table) {
    const KernelConfig *config = &bonded->config;
    TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 4}, table->interaction_count, &bonded->atoms));
    TRY(config_allocate(config, (DeviceType){DEVICE_INT32, 2}, table->interaction_count, &bonded->spans));
    TRY(config_allocate(config, config_real(config, 4), table->term_count, &bonded->terms));
    TRY(bonded_set_terms(bonded, 0, table->term_count, table->terms));
    int *words = NULL;
    TRY(ALLOCATE(words, 6 * table->interaction_count));
    const Status status = send_interactions(bonded, table, words);
    free(words);
    TRY(status);
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"add_bonded", &bonded->kernel}, {0}};
    return program_compile(&text, &bonded_bonded_cl, kernels, &bonded->program);
}

Status bonded_create(const KernelConfig *config, const BondedBuffers *openmm, const BondedTable *table,
                     Bonded **bonded) {
    TRY(ALLOCATE(*bonded, 1));
    **bonded = (Bonded){.config = *config, .openmm = *openmm};
    const Status status = initialize(*bonded, table);
    if (status != STATUS_OK) {
        bonded_destroy(*bonded);
        *bonded = NULL;
    }
    return status;
}

void bonded_destroy(Bonded *bonded) {
    if (!bonded)
        return;
    (void)device_stream_synchronize(bonded->config.stream);
    DeviceBuffer *buffers[] = {&bonded->atoms, &bonded->spans, &bonded->terms, &bonded->sums, NULL};
    for (DeviceBuffer **buffer = buffers; *buffer; buffer++)
        device_buffer_free(*buffer);
    device_program_destroy(bonded->program);
    free(bonded);
}

Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms) {
    return upload_reals(&bonded->terms, bonded->config.stream, first, count, terms);
}

// With the energy, each thread needs a place in OpenMM's buffer.
static Status add(Bonded *bonded, Chain *chain, unsigned force_groups, int outputs) {
    const size_t wanted = blocks_for(bonded->atoms.size, BONDED_BLOCK),
                 most = outputs & ADDS_ENERGY ? bonded->openmm.energy.size / BONDED_BLOCK : wanted;
    if (most == 0)
        return status_fail(STATUS_LIMIT, "the energy buffer has fewer than %d places", BONDED_BLOCK);
    return LAUNCH(chain, bonded->kernel, wanted < most ? wanted : most, BONDED_BLOCK, BONDED_ARGUMENTS);
}

Status bonded_evaluate(Bonded *bonded, unsigned force_groups, bool forces, bool energy) {
    Chain now = chain_now(&bonded->config, bonded->config.stream);
    return add(bonded, &now, force_groups, (forces ? ADDS_TO_OPENMM : 0) | (energy ? ADDS_ENERGY : 0));
}

Status bonded_add_energy(Bonded *bonded, Chain *chain, unsigned force_groups) {
    return add(bonded, chain, force_groups, ADDS_ENERGY);
}

Status bonded_add_for_step(Bonded *bonded, Chain *chain, unsigned force_groups) {
    return add(bonded, chain, force_groups, bonded->sums.size > 0 ? ADDS_TO_SUMS : ADDS_TO_OPENMM);
}
