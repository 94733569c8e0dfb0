#include "step/coupled.h"

#include "kernel/stages.h"
#include "step/arguments.h"

enum { STATIC_LOCAL_BYTES = 48 * 1024, SPARE_BYTES = 64, THREAD_ROWS = sizeof(CoupledThread) / 16 };

int coupled_largest_block(const DeviceInfo *device, Precision precision) {
    const size_t mixed = precision == PRECISION_SINGLE ? sizeof(float) : sizeof(double),
                 real = precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
    const size_t bytes = device->local_bytes < STATIC_LOCAL_BYTES ? device->local_bytes : STATIC_LOCAL_BYTES;
    const int fitting = (int)((bytes - SPARE_BYTES) / (3 * mixed + 5 * real)); // as in SolverScratch
    return fitting < device->max_block_size ? fitting : device->max_block_size;
}

Status coupled_upload(Coupled *coupled, Owner *owner, const KernelConfig *config,
                      const Partition *partition) {
    const size_t count = (size_t)partition->block_count * (size_t)partition->block_size;
    *coupled = (Coupled){.block_size = partition->block_size,
                         .most_links = partition->most_links,
                         .most_degree = partition->most_degree,
                         .has_halos = partition->has_halos};
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 4}, THREAD_ROWS * count, partition->threads,
                   &coupled->threads));
    TRY(own_upload(owner, config, (DeviceType){DEVICE_INT32, 2}, (size_t)partition->atom_count,
                   partition->atom_threads, &coupled->places));
    TRY(own_buffer(owner, config, config_mixed(config), count, &coupled->lengths));
    return upload_reals(&coupled->lengths, config->stream, 0, count, partition->lengths);
}

static bool has_rows(const Coupled *coupled, const DeviceBuffer *buffer, int rows) {
    return buffer->size >= (size_t)rows * coupled->lengths.size;
}

bool coupled_has_room(const Coupled *coupled, CoupledNeeds needs) {
    return has_rows(coupled, &coupled->solutions, needs.solves) &&
           has_rows(coupled, &coupled->variable_copies, needs.variable_count);
}

Status coupled_make_room(Coupled *coupled, Owner *owner, const KernelConfig *config, CoupledNeeds needs) {
    const size_t row = coupled->lengths.size;
    if (!has_rows(coupled, &coupled->solutions, needs.solves))
        TRY(own_buffer(owner, config, config_mixed4(config), (size_t)needs.solves * row,
                       &coupled->solutions));
    if (!has_rows(coupled, &coupled->variable_copies, needs.variable_count))
        TRY(own_buffer(owner, config, config_mixed4(config), (size_t)needs.variable_count * row,
                       &coupled->variable_copies));
    return STATUS_OK;
}

void coupled_define(const Coupled *coupled, ProgramText *text) {
    define_int(text, "COUPLED_BLOCK", coupled->block_size);
    define_int(text, "COUPLED_LINKS", coupled->most_links);
    define_int(text, "COUPLED_DEGREE", coupled->most_degree);
}

// Blocks agree on the positions only within the tolerance, which is too little for velocities that follow
// from those. So with halos, each solve of a generated update starts from the owners' solutions, in a launch
// of its own. The built-in updates constrain the positions last.
Status coupled_add(const Coupled *coupled, DeviceKernel *kernel, CoupledNeeds needs,
                   const Argument *of_update, Chain *chain) {
    const int at_once = coupled->has_halos && needs.is_generated ? 1 : needs.solves;
    for (int first_call = 0; first_call < needs.solves; first_call += at_once)
        TRY(chain_launch(chain, (Launch){kernel,
                                         coupled->lengths.size / (size_t)coupled->block_size,
                                         coupled->block_size,
                                         {of_update, ARGUMENTS(COUPLED_ARGUMENTS)}}));
    return STATUS_OK;
}
