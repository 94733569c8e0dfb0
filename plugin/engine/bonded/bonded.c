#include "bonded/bonded.h"

#include "base/memory.h"
#include "bonded/arguments.h"
#include "runtime/module.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const KernelFile bonded_bonded_cl;

struct Bonded {
    Module module; // its task is a mask of force groups
    Owner owner;
    DeviceBuffer atoms, spans, terms;
    DeviceProgram *program;
    DeviceKernel *kernel;
};

BondedTerm harmonic_term(double rest, double stiffness) {
    return (BondedTerm){{rest, stiffness}};
}

// The kernel has the cosine and the sine of a positive multiple of the angle, and no angle.
BondedTerm periodic_term(int periodicity, double phase, double height) {
    const double sine = periodicity < 0 ? -sin(phase) : sin(phase);
    return (BondedTerm){{height, height * cos(phase), height * sine, fabs((double)periodicity)}};
}

// With the energy, each thread needs a place in OpenMM's buffer.
static Status add_unsorted(Module *module, Chain *chain) {
    const Bonded *bonded = (Bonded *)module;
    const Runtime *runtime = module->runtime;
    const OpenMMBuffers *openmm = &runtime->buffers;
    const DeviceBuffer sums = runtime_unsorted_sums(runtime);
    const int force_output = sums.size > 0 ? ADDS_TO_SUMS : ADDS_TO_OPENMM;
    const int outputs =
        (runtime->evaluation.forces ? force_output : 0) | (runtime->evaluation.energy ? ADDS_ENERGY : 0);
    if (module->task == 0 || outputs == 0)
        return STATUS_OK;
    const size_t wanted = blocks_for(bonded->atoms.size, BONDED_BLOCK),
                 most = outputs & ADDS_ENERGY ? openmm->energy.size / BONDED_BLOCK : wanted;
    if (most == 0)
        return status_fail(STATUS_LIMIT, "the energy buffer has fewer than %d places", BONDED_BLOCK);
    return LAUNCH(chain, bonded->kernel, wanted < most ? wanted : most, BONDED_BLOCK, BONDED_ARGUMENTS);
}

static const ModuleMethods METHODS = {.add_unsorted = add_unsorted};

static Status send_interactions(Bonded *bonded, const BondedTable *table, int *words) {
    Runtime *runtime = bonded->module.runtime;
    const size_t count = table->interaction_count;
    int *spans = words + 4 * count, last_atom = 0;
    for (size_t i = 0; i < count; i++) {
        const BondedAtoms *interaction = &table->interactions[i];
        memcpy(words + 4 * i, interaction->atoms, sizeof interaction->atoms);
        spans[2 * i] = interaction->first_term;
        spans[2 * i + 1] = (interaction->term_count << KIND_BITS | (int)interaction->kind)
                               << FORCE_GROUP_BITS |
                           interaction->force_group;
        for (int k = 0; k < 4; k++)
            last_atom = interaction->atoms[k] > last_atom ? interaction->atoms[k] : last_atom;
    }
    TRY(runtime_reserve_unsorted_sums(runtime, (size_t)last_atom + 1));
    TRY(own_upload(&bonded->owner, &runtime->config, (DeviceType){DEVICE_INT32, 4}, count, words,
                   &bonded->atoms));
    return own_upload(&bonded->owner, &runtime->config, (DeviceType){DEVICE_INT32, 2}, count, spans,
                      &bonded->spans);
}

static Status initialize(Bonded *bonded, Runtime *runtime, const BondedTable *table) {
    const KernelConfig *config = &runtime->config;
    TRY(runtime_add(runtime, &bonded->module));
    TRY(own_buffer(&bonded->owner, config, config_real(config, 4), table->term_count, &bonded->terms));
    TRY(bonded_set_terms(bonded, 0, table->term_count, table->terms));
    int *words = NULL;
    TRY(ALLOCATE(words, 6 * table->interaction_count));
    const Status status = send_interactions(bonded, table, words);
    free(words);
    TRY(status);
    KernelConfig boxless = *config; // so that all Systems share one program
    boxless.is_periodic = false;
    ProgramText text;
    TRY(program_start(&text, &boxless));
    const KernelName kernels[] = {{"add_bonded", &bonded->kernel}, {0}};
    return own_program(&bonded->owner, &text, &bonded_bonded_cl, kernels, &bonded->program);
}

Status bonded_create(Runtime *runtime, const BondedTable *table, Bonded **bonded) {
    TRY(ALLOCATE(*bonded, 1));
    (*bonded)->module.methods = &METHODS;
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
    runtime_remove(&bonded->module);
    owner_release(&bonded->owner);
    free(bonded);
}

Status bonded_set_terms(Bonded *bonded, size_t first, size_t count, const BondedTerm *terms) {
    return upload_reals(&bonded->terms, bonded->module.runtime->setup.stream, first, count, terms);
}

void bonded_select(Bonded *bonded, unsigned force_groups) {
    bonded->module.task = force_groups;
}
