#include "step/scaling.h"

#include "base/memory.h"
#include "kernel/owned.h"
#include "kernel/stages.h"
#include "step/arguments.h"
#include "step/layout.h"

#include <stdlib.h>
#include <string.h>

extern const KernelFile step_scaling_cl;

enum { LARGEST_FOR_A_THREAD = 8 };

struct Scaling {
    KernelConfig config;
    OpenMMState openmm, saved;
    Owner owner;
    int large_count;
    DeviceBuffer starts, atoms;
    DeviceProgram *program;
    DeviceKernel *scale_molecules, *copy_state;
};

// Lists the large molecules first.
static Status send_molecules(Scaling *scaling, const Molecules *molecules, int *starts, int *atoms) {
    int listed = 0;
    for (int takes_large = 1; takes_large >= 0; takes_large--) {
        scaling->large_count = listed;
        for (int i = 0; i < molecules->count; i++) {
            const int size = molecules->starts[i + 1] - molecules->starts[i];
            if ((size > LARGEST_FOR_A_THREAD) != takes_large)
                continue;
            memcpy(atoms + starts[listed], molecules->atoms + molecules->starts[i],
                   (size_t)size * sizeof *atoms);
            starts[listed + 1] = starts[listed] + size;
            listed++;
        }
    }
    const DeviceType word = {DEVICE_INT32, 1};
    TRY(own_upload(&scaling->owner, &scaling->config, word, (size_t)listed + 1, starts, &scaling->starts));
    return own_upload(&scaling->owner, &scaling->config, word, (size_t)starts[listed], atoms,
                      &scaling->atoms);
}

static Status allocate_like(Scaling *scaling, const DeviceBuffer *model, DeviceBuffer *buffer) {
    return model->size > 0 ? own_buffer(&scaling->owner, &scaling->config, model->type, model->size, buffer)
                           : STATUS_OK;
}

static Status initialize(Scaling *scaling, const Molecules *molecules) {
    const KernelConfig *config = &scaling->config;
    const size_t start_count = (size_t)molecules->count + 1,
                 atom_count = (size_t)molecules->starts[molecules->count];
    TRY(allocate_like(scaling, &scaling->openmm.positions, &scaling->saved.positions));
    TRY(allocate_like(scaling, &scaling->openmm.corrections, &scaling->saved.corrections));
    TRY(allocate_like(scaling, &scaling->openmm.forces, &scaling->saved.forces));
    int *lists = NULL;
    TRY(ALLOCATE(lists, start_count + atom_count));
    const Status status = send_molecules(scaling, molecules, lists, lists + start_count);
    free(lists);
    TRY(status);
    ProgramText text;
    TRY(program_start(&text, config));
    const KernelName kernels[] = {
        {"scale_molecules", &scaling->scale_molecules}, {"copy_state", &scaling->copy_state}, {0}};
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
    const size_t large = (size_t)scaling->large_count, small = scaling->starts.size - 1 - large;
    Chain now = chain_now(&scaling->config, scaling->config.stream);
    return LAUNCH(&now, scaling->scale_molecules, large + blocks_for(small, TOTAL_BLOCK), TOTAL_BLOCK,
                  SCALE_ARGUMENTS);
}
