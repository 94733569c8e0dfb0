#include "runtime/reserve.h"

#include "base/memory.h"
#include "runtime/module.h"

#include <math.h>
#include <stdlib.h>

#define DRIVER_BYTES 0x1p22 // for plans, and for the rounding of small buffers
#define REALS_PER_ATOM 128
#define REALS_PER_MESH_NM3 6000 // six at each point of a mesh with a spacing of 0.1 nm
#define LIQUID_DENSITY 120      // atoms in a cubic nm
#define MOST_CROWDING 10        // the density in a slab or a droplet, over the box's mean

struct Reserve {
    DeviceBuffer buffer;
};

// A list holds a word for each neighbour of a cluster of eight atoms, and each pair once. That is a quarter
// of a byte for each neighbour of an atom, and the rest is room for half-empty clusters and for growth.
static double list_bytes_per_atom(const Runtime *runtime, double cutoff, double volume) {
    const double atoms = runtime->setup.atom_count;
    const double density =
        runtime->config.is_periodic ? fmin(LIQUID_DENSITY, MOST_CROWDING * atoms / volume) : LIQUID_DENSITY;
    const double reach = config_list_radius(&runtime->config, cutoff) + cbrt(1 / density);
    return fmin(4 * PI / 3 * reach * reach * reach * density, atoms);
}

Status reserve_create(const Runtime *runtime, double volume, int meshes, Reserve **reserve) {
    const KernelConfig *config = &runtime->config;
    const double real = (double)device_type_bytes(config_real(config, 1));
    double per_atom = REALS_PER_ATOM * real;
    for (const Module *module = runtime->modules; module; module = module->next)
        if (module->cutoff > 0)
            per_atom += list_bytes_per_atom(runtime, module->cutoff, volume);
    const double wanted =
        DRIVER_BYTES + per_atom * runtime->setup.atom_count + meshes * volume * REALS_PER_MESH_NM3 * real;
    const size_t words = (size_t)fmin(wanted, (double)device_info(config->context)->max_buffer_bytes) / 4;

    TRY(ALLOCATE(*reserve, 1));
    DeviceBuffer *buffer = &(*reserve)->buffer;
    Status status = device_buffer_allocate(config->context, (DeviceType){DEVICE_INT32, 1}, words, buffer);
    if (status == STATUS_OK) // OpenCL finds room for a buffer only when it is used
        status = device_buffer_clear(buffer, 0, 1, config->stream);
    if (status == STATUS_OK)
        status = device_stream_synchronize(config->stream);
    if (status != STATUS_OK) {
        reserve_destroy(*reserve);
        *reserve = NULL;
    }
    return status;
}

void reserve_destroy(Reserve *reserve) {
    if (reserve)
        device_buffer_free(&reserve->buffer);
    free(reserve);
}
