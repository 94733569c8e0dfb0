#include "step/scaling.h"

#include "base/memory.h"
#include "kernel/owned.h"
#include "kernel/stages.h"
#include "step/arguments.h"
#include "step/layout.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile step_scaling_cl;

enum { PIECE_ATOMS = TOTAL_BLOCK * SCALED_ATOMS };

struct Scaling {
    KernelConfig config;
    OpenMMState openmm, saved;
    Owner owner;
    DeviceBuffer starts, atoms, pieces, piece_sums;
    DeviceProgram *program;
    DeviceKernel *sum_pieces, *scale_molecules, *copy_state;
};

// Lists the pieces of the large molecules first. Each has the range of its molecule's pieces.
static Status send_molecules(Scaling *scaling, Owner *scratch, const Molecules *molecules) {
    const int atom_count = molecules->starts[molecules->count];
    const size_t most = (size_t)molecules->count + (size_t)atom_count / PIECE_ATOMS;
    int *starts = NULL, *atoms = NULL, (*pieces)[2] = NULL, listed = 0, piece_count = 0;
    TRY(OWN_ARRAY(scratch, starts, most + 1));
    TRY(OWN_ARRAY(scratch, atoms, atom_count));
    TRY(OWN_ARRAY(scratch, pieces, most));
    for (int takes_large = 1; takes_large >= 0; takes_large--) {
        piece_count = listed;
        for (int i = 0; i < molecules->count; i++) {
            const int size = molecules->starts[i + 1] - molecules->starts[i], first = listed;
            if ((size > SCALED_ATOMS) != takes_large)
                continue;
            memcpy(atoms + starts[first], molecules->atoms + molecules->starts[i],
                   (size_t)size * sizeof *atoms);
            for (int left = size; left > 0; left -= PIECE_ATOMS, listed++) {
                starts[listed + 1] = starts[listed] + (left < PIECE_ATOMS ? left : PIECE_ATOMS);
                pieces[listed][0] = first;
                pieces[listed][1] = first + (int)blocks_for((size_t)size, PIECE_ATOMS);
            }
        }
    }
    Owner *owner = &scaling->owner;
    const KernelConfig *config = &scaling->config;
    const DeviceType word = {DEVICE_INT32, 1};
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 2}, (size_t)piece_count, pieces,
                   &scaling->pieces));
    TRY(own_buffer(owner, config, config_mixed4(config), (size_t)piece_count, &scaling->piece_sums));
    TRY(own_upload(owner, config, word, (size_t)listed + 1, starts, &scaling->starts));
    return own_upload(owner, config, word, (size_t)atom_count, atoms, &scaling->atoms);
}

static Status allocate_like(Scaling *scaling, const DeviceBuffer *model, DeviceBuffer *buffer) {
    return model->size > 0 ? own_buffer(&scaling->owner, &scaling->config, model->type, model->size, buffer)
                           : STATUS_OK;
}

static Status initialize(Scaling *scaling, const Molecules *molecules) {
    const KernelConfig *config = &scaling->config;
    TRY(allocate_like(scaling, &scaling->openmm.positions, &scaling->saved.positions));
    TRY(allocate_like(scaling, &scaling->openmm.corrections, &scaling->saved.corrections));
    TRY(allocate_like(scaling, &scaling->openmm.forces, &scaling->saved.forces));
    Owner scratch = {0};
    const Status status = send_molecules(scaling, &scratch, molecules);
    owner_release(&scratch);
    TRY(status);
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {{"sum_pieces", &scaling->sum_pieces},
                                  {"scale_molecules", &scaling->scale_molecules},
                                  {"copy_state", &scaling->copy_state},
                                  {0}};
    return own_program(&scaling->owner, &text, &step_scaling_cl, kernels, &scaling->program);
}

Status scaling_create(const KernelConfig *config, const OpenMMState *openmm, const Molecules *molecules,
                      Scaling **scaling) {
    TRY(ALLOCATE(*scaling, 1));
    **scaling = (Scaling){.config = *config, .openmm = *openmm};
    const Status status = initialize(*scaling, molecules);
    if (status != STATUS_OK) {
        scaling_destroy(*scaling);
        *scaling = NULL;
    }
    return status;
}

void scaling_destroy(Scaling *scaling) {
    if (!scaling)
        return;
    (void)device_stream_synchronize(scaling->config.stream);
    owner_release(&scaling->owner);
    free(scaling);
}

static Status copy(const Scaling *scaling, const OpenMMState *from, const OpenMMState *to) {
    Chain now = chain_now(&scaling->config, scaling->config.stream);
    return LAUNCH(&now, scaling->copy_state, blocks_for(from->positions.size, TOTAL_BLOCK), TOTAL_BLOCK,
                  COPY_ARGUMENTS);
}

Status scaling_save(Scaling *scaling) {
    return copy(scaling, &scaling->openmm, &scaling->saved);
}

Status scaling_restore(Scaling *scaling) {
    return copy(scaling, &scaling->saved, &scaling->openmm);
}

Status scaling_apply(Scaling *scaling, const double given[6]) {
    const OpenMMState *openmm = &scaling->openmm;
    double values[6];
    memcpy(values, given, sizeof values);
    const DeviceArgument strain = as_mixed(&scaling->config, values, 6);
    const size_t pieces = scaling->pieces.size, small = scaling->starts.size - 1 - pieces;
    Chain now = chain_now(&scaling->config, scaling->config.stream);
    TRY(LAUNCH(&now, scaling->sum_pieces, pieces, TOTAL_BLOCK, SCALE_ARGUMENTS));
    return LAUNCH(&now, scaling->scale_molecules, pieces + blocks_for(small, TOTAL_BLOCK), TOTAL_BLOCK,
                  SCALE_ARGUMENTS);
}
