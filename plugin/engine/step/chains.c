#include "step/chains.h"

#include "base/memory.h"
#include "runtime/module.h"
#include "step/arguments.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile step_chains_cl;

// Yoshida's and Suzuki's, by half the number of stages. Each row is mirrored about its last entry.
static const double STAGE_WEIGHTS[][MOST_CHAIN_STAGES / 2 + 1] = {
    {1},
    {0.828981543588751, -0.657963087177502},
    {0.2967324292201065, 0.2967324292201065, -0.186929716880426},
    {0.784513610477560, 0.235573213359357, -1.17767998417887, 1.31518632068391},
};

struct Chains {
    Updater *updater;
    ChainShape shape;
    Owner owner;
    DeviceBuffer settings, beads, energies, growths;
    ChainSettings *sent;
    double *rows; // room for what `settings` holds
    DeviceProgram *program;
    DeviceKernel *kernel;
};

static Status initialize(Chains *chains) {
    const KernelConfig *config = &chains->updater->stepper->config;
    const ChainShape *shape = &chains->shape;
    if (shape->count < 1 || shape->length < 1 || shape->length > LONGEST_CHAIN || shape->stages % 2 != 1 ||
        shape->stages > MOST_CHAIN_STAGES)
        return status_fail(STATUS_UNSUPPORTED, "there is no kernel for %d chains of %d beads in %d stages",
                           shape->count, shape->length, shape->stages);
    Owner *owner = &chains->owner;
    const DeviceType type = config_mixed(config);
    const size_t count = (size_t)shape->count;
    TRY(OWN_ARRAY(owner, chains->sent, count));
    TRY(OWN_ARRAY(owner, chains->rows, count * CHAIN_SETTINGS));
    TRY(own_buffer(owner, config, type, count * CHAIN_SETTINGS, &chains->settings));
    TRY(own_buffer(owner, config, type, count * 2 * (size_t)shape->length, &chains->beads));
    TRY(own_buffer(owner, config, type, count * chains->updater->blocks, &chains->energies));
    TRY(own_buffer(owner, config, type, count, &chains->growths));
    ProgramText text;
    TRY(program_start(&text, config));
    define_int(&text, "CHAIN_LENGTH", shape->length);
    const KernelName kernels[] = {{"move_chains", &chains->kernel}, {0}};
    return own_program(owner, &text, &step_chains_cl, kernels, &chains->program);
}

Status chains_create(Updater *updater, const ChainShape *shape, Chains **chains) {
    TRY(ALLOCATE(*chains, 1));
    **chains = (Chains){.updater = updater, .shape = *shape};
    const Status status = initialize(*chains);
    if (status != STATUS_OK) {
        chains_destroy(*chains);
        *chains = NULL;
    }
    return status;
}

void chains_destroy(Chains *chains) {
    if (!chains)
        return;
    runtime_retire_plans(chains->updater->stepper->runtime);
    owner_release(&chains->owner);
    free(chains);
}

static Status add_move(const void *argument, Chain *chain) {
    const Chains *chains = argument;
    return LAUNCH(chain, chains->kernel, (size_t)chains->shape.count, TOTAL_BLOCK, CHAIN_ARGUMENTS);
}

UpdateExtras chains_extras(const Chains *chains, const int *roles, bool moves_them) {
    return (UpdateExtras){roles, chains->energies, chains->growths, moves_them ? add_move : NULL, chains};
}

static void fill_row(const ChainShape *shape, const ChainSettings *settings, double *row) {
    row[CHAIN_FREEDOMS] = settings->freedoms;
    row[CHAIN_ENERGY_RATE] = 2 / (settings->freedoms * settings->thermal_energy);
    row[CHAIN_FREQUENCY] = settings->frequency;
    const int middle = shape->stages / 2;
    for (int stage = 0; stage < shape->stages; stage++)
        row[CHAIN_STAGE_TIMES + stage] =
            STAGE_WEIGHTS[middle][middle - abs(stage - middle)] * settings->step_size / shape->parts;
}

static DeviceStream *stream_of(const Chains *chains) {
    return chains->updater->stepper->config.stream;
}

Status chains_set(Chains *chains, const ChainSettings *settings) {
    const size_t count = (size_t)chains->shape.count;
    if (memcmp((const void *)chains->sent, settings, count * sizeof *settings) == 0)
        return STATUS_OK;
    for (size_t i = 0; i < count; i++)
        fill_row(&chains->shape, &settings[i], chains->rows + i * CHAIN_SETTINGS);
    TRY(upload_reals(&chains->settings, stream_of(chains), 0, chains->settings.size, chains->rows));
    memcpy(chains->sent, settings, count * sizeof *settings);
    return STATUS_OK;
}

Status chains_set_beads(const Chains *chains, const Bead *beads) {
    return upload_reals(&chains->beads, stream_of(chains), 0, chains->beads.size, beads);
}

Status chains_get_beads(const Chains *chains, Bead *beads) {
    return download_reals(&chains->beads, stream_of(chains), (double *)beads);
}

Status chains_get_kinetic_energies(const Chains *chains, double *energies) {
    double *parts = NULL;
    TRY(ALLOCATE(parts, chains->energies.size));
    const Status status = download_reals(&chains->energies, stream_of(chains), parts);
    const size_t blocks = chains->updater->blocks;
    for (size_t i = 0; i < (size_t)chains->shape.count; i++) {
        energies[i] = 0;
        for (size_t block = 0; block < blocks; block++)
            energies[i] += parts[i * blocks + block];
    }
    free(parts);
    return status;
}

//     sum of N_j k T (x_j + u_j^2 / (2 f^2)),   N_0 = N,   N_j = 1
double chain_energy(const ChainSettings *settings, const Bead *beads, int length) {
    double sum = 0;
    for (int j = 0; j < length; j++) {
        const double speed = beads[j].velocity / settings->frequency;
        sum += (j == 0 ? settings->freedoms : 1) * (beads[j].position + speed * speed / 2);
    }
    return sum * settings->thermal_energy;
}
