#include "kernel/config.h"

#include <stdlib.h>
#include <string.h>

static SumKind fastest_sums(const DeviceInfo *device, Precision precision) {
    if (!device->has_float_atomics || precision == PRECISION_DOUBLE)
        return SUMS_INTEGER;
    return device->has_vector_atomics ? SUMS_VECTOR : SUMS_FLOAT;
}

static Tuning default_tuning(const DeviceInfo *device, Precision precision, Repeatability repeatability) {
    const bool is_double = precision == PRECISION_DOUBLE;
    const int gpu_lanes = device->subgroup_width > 32 ? 64 : 32;
    const int gpu_streams = device->has_graphs ? 2 : 1;
    // From compute capability 10, the same kernel needs more registers.
    const bool is_short_of_registers = device->nvidia_capability >= 100;
    const int warps = is_double ? 12 : (is_short_of_registers ? 20 : 24);
    return (Tuning){
        .lanes = device->is_cpu ? 1 : gpu_lanes,
        .warp_primitives = device->has_warp_primitives,
        .resident_warps = warps,
        .generated_warps = warps,
        .block_warps = 4,
        .merges_search = !device->is_cpu, // where it would only take longer to compile
        .sums = (int)(repeatability == REPEATS_NOT ? fastest_sums(device, precision) : SUMS_INTEGER),
        .fused_phases = device->has_device_fence ? (device->has_graphs ? 1 : 2) : 0,
        .buffer_percent = 45,
        .pool_percent = 125,
        .transform = device->is_cpu ? TRANSFORM_ANY_SHAPE : TRANSFORM_KNOWN_SHAPE,
        .small_atoms = device->is_cpu ? 0 : 32 * device->compute_units,
        .split_bits = -1,
        .line_waves = 2,
        .relays_sums = 1,
        .graphs = device->has_graphs,
        .early_launch = device->has_early_launch,
        // OpenCL leaves it undefined when two queues add to one buffer. NVIDIA's GPUs and CPUs get it right.
        .overlap = device->nvidia_capability > 0 || device->is_cpu,
        .streams = gpu_streams,
    };
}

typedef struct Knob {
    const char *name;
    int *value;
    int least, most;
} Knob;

static Status turn_knobs(const Knob *knobs, const char *settings) {
    while (*settings) {
        const size_t length = strcspn(settings, "=");
        const Knob *knob = knobs;
        while (knob->name && (strlen(knob->name) != length || strncmp(knob->name, settings, length) != 0))
            knob++;
        if (!knob->name || !settings[length])
            return status_fail(STATUS_INVALID, "FASTNB_TUNING: unknown setting at \"%s\"", settings);
        char *end = NULL;
        const long value = strtol(settings + length + 1, &end, 10);
        if (end == settings + length + 1 || (*end && *end != ',') || value < knob->least ||
            value > knob->most)
            return status_fail(STATUS_INVALID, "FASTNB_TUNING: %s must be from %d to %d on this device",
                               knob->name, knob->least, knob->most);
        *knob->value = (int)value;
        settings = *end ? end + 1 : end;
    }
    return STATUS_OK;
}

Status config_choose_tuning(KernelConfig *config, int atom_count, Repeatability repeatability) {
    const DeviceInfo *device = device_info(config->context);
    const SumKind most_sums =
        repeatability == REPEATS_ALWAYS ? SUMS_INTEGER : fastest_sums(device, config->precision);
    Tuning *tuning = &config->tuning;
    *tuning = default_tuning(device, config->precision, repeatability);
    // Spreading a System thinly is more work in all, which pays only while the device has room to spare.
    if (config->sharers > 0 && repeatability == REPEATS_NOT)
        tuning->small_atoms = 2 * tuning->small_atoms / (1 + config->sharers);
    tuning->early_launch &= config->sharers == 0; // blocks that wait would take the others' room
    const Knob knobs[] = {
        {"lanes", &tuning->lanes, 1, 64},
        {"warp_primitives", &tuning->warp_primitives, 0, tuning->warp_primitives},
        {"resident_warps", &tuning->resident_warps, 4, 32},
        {"generated_warps", &tuning->generated_warps, 4, 32},
        {"block_warps", &tuning->block_warps, 1, 4},
        {"merges_search", &tuning->merges_search, 0, 1},
        {"sums", &tuning->sums, SUMS_INTEGER, (int)most_sums},
        // Past 48% of the cutoff, a triclinic box could hold neighbours beyond the nearest 27 images.
        {"buffer_percent", &tuning->buffer_percent, 1, 45},
        {"pool_percent", &tuning->pool_percent, 0, 1000},
        {"transform", &tuning->transform, TRANSFORM_LIBRARY, TRANSFORM_KNOWN_SHAPE},
        {"small_atoms", &tuning->small_atoms, 0, 100000},
        {"split_bits", &tuning->split_bits, -1, 2},
        {"line_waves", &tuning->line_waves, 0, 1000},
        {"relays_sums", &tuning->relays_sums, 0, 1},
        {"fused_phases", &tuning->fused_phases, 0, tuning->fused_phases ? 2 : 0},
        {"coulomb_table", &tuning->coulomb_table, 0, config->precision != PRECISION_DOUBLE},
        {"graphs", &tuning->graphs, 0, tuning->graphs},
        {"early_launch", &tuning->early_launch, 0, device->has_early_launch},
        {"overlap", &tuning->overlap, 0, tuning->overlap},
        {"streams", &tuning->streams, 1, 2},
        {0},
    };
    // Without graphs the host sets the pace of a small System, and the events between streams add to its
    // work.
    if (!device->has_graphs && !device->is_cpu && atom_count < 256 * device->compute_units)
        tuning->overlap = 0;
    const char *settings = getenv("FASTNB_TUNING");
    TRY(turn_knobs(knobs, settings ? settings : ""));
    if (tuning->lanes != 1 && tuning->lanes != 32 && tuning->lanes != 64)
        return status_fail(STATUS_INVALID, "FASTNB_TUNING: lanes must be 1, 32 or 64");
    tuning->warp_primitives &= tuning->lanes == 32;
    if (!tuning->warp_primitives)
        tuning->block_warps = 1;
    tuning->relays_sums &= tuning->lanes > 1 && tuning->sums != SUMS_VECTOR;
    return STATUS_OK;
}

int config_possible_blocks(const KernelConfig *config, int blocks) {
    const int most = device_info(config->context)->max_resident_blocks;
    return most > 0 && most < blocks ? most : blocks;
}

int config_fitting_blocks(const KernelConfig *config, int blocks, size_t local_bytes) {
    enum { DRIVER_BYTES = 1024 }; // that NVIDIA's driver adds to each block
    const size_t room = device_info(config->context)->unit_local_bytes;
    const int fitting = room > 0 ? (int)(room / (local_bytes + DRIVER_BYTES)) : blocks;
    const int most = config_possible_blocks(config, fitting < blocks ? fitting : blocks);
    return most > 1 ? most : 1;
}
