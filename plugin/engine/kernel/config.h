// The device and precision that kernels are built for, and the few helpers that hide the precision.
#pragma once

#include "device/device.h"
#include "kernel/precision.h"

// How work is laid on the device. None of it changes what is computed.
typedef struct Tuning {
    int lanes;           // threads that share a cluster: 1, 32 or 64
    int warp_primitives; // shuffles and votes; needs 32 lanes
    int resident_warps;  // on a compute unit, which limits the pair kernel's registers
    int generated_warps; // the same for a pair kernel with generated code
    int block_warps;     // in a block of the pair kernel and the search; several need warp primitives
    int merges_search;   // the pair kernel of a step builds its own list
    int sums;            // a SumKind
    int fused_phases;    // 1: one launch for the sort; 2: with the import, and one for the transform
    int buffer_percent;  // the list radius past the cutoff
    int pool_percent;    // the list's first size, against its estimate
    int transform;       // a TransformKind
    int small_atoms;     // the most that count as too few to fill the device
    int split_bits;      // -1, or else all clusters have 2^bits warps each
    int line_waves;      // of the pair kernel, from which it trails the spread
    int relays_sums;     // a warp regroups its atomics, so that neighbouring lanes add to one atom
    int coulomb_table;   // the smooth part of a pair from a table, not a polynomial
    int graphs;
    int early_launch; // a kernel takes its place on the device while the one before it still runs
    int overlap;      // 0: the tracks take turns on OpenMM's stream
    int streams;      // beside OpenMM's. 1: one for the urgent track; 2: one for each track
} Tuning;

typedef enum SumKind { SUMS_INTEGER, SUMS_FLOAT, SUMS_VECTOR } SumKind;

// The mesh's transform: OpenMM's, or ours in one program for all meshes, or ours compiled for each mesh.
typedef enum TransformKind { TRANSFORM_LIBRARY, TRANSFORM_ANY_SHAPE, TRANSFORM_KNOWN_SHAPE } TransformKind;

typedef struct KernelConfig {
    DeviceContext *context;
    DeviceStream *stream; // OpenMM's; uploads go through it
    Precision precision;
    bool is_periodic;
    int domain, domain_count; // this device, and how many share direct space
    Tuning tuning;
    int sharers; // other simulations that run on the device at the same time
} KernelConfig;

typedef struct Chain Chain; // see stages.h

// The tuning follows from the device. FASTNB_TUNING="name=value,..." overrides it, for tests and benchmarks.
Status config_choose_tuning(KernelConfig *config, int atom_count, Repeatability repeatability);

// As many of these blocks as a compute unit can hold. A compiler ignores a bound that asks for more.
int config_possible_blocks(const KernelConfig *config, int blocks);
// The same for blocks that take this much local memory each; at least one.
int config_fitting_blocks(const KernelConfig *config, int blocks, size_t local_bytes);

// How far a list for this cutoff reaches.
static inline double config_list_radius(const KernelConfig *config, double cutoff) {
    return cutoff * (1 + config->tuning.buffer_percent / 100.0);
}

DeviceType config_real(const KernelConfig *config, int width);
DeviceType config_mixed(const KernelConfig *config);
DeviceType config_mixed4(const KernelConfig *config);
DeviceType config_precise(const KernelConfig *config);
DeviceType config_force_sum(const KernelConfig *config);

// Zeroed, in order on OpenMM's stream.
Status config_allocate(const KernelConfig *config, DeviceType type, size_t size, DeviceBuffer *buffer);
Status config_upload(const KernelConfig *config, const DeviceBuffer *buffer, const void *values);
// May overwrite `values`, which it converts to the kernels' reals.
Status config_create_table(const KernelConfig *config, int width, size_t size, double *values,
                           DeviceTable *table);

// All of a buffer of floats or doubles. Waits for `stream`.
Status download_reals(const DeviceBuffer *buffer, DeviceStream *stream, double *values);

// To some elements of such a buffer. Waits for `stream`.
Status upload_reals(const DeviceBuffer *buffer, DeviceStream *stream, size_t first, size_t count,
                    const void *doubles);
// A kernel's argument of this many `mixed` values. It lies in `values`, which it may overwrite.
DeviceArgument as_mixed(const KernelConfig *config, void *values, size_t count);

// Leaves as many floats at the start; and the other way round.
void narrow_in_place(void *doubles, size_t count);
void widen_in_place(void *floats, size_t count);

static inline size_t blocks_for(size_t items, int block_size) {
    return (items + (size_t)block_size - 1) / (size_t)block_size;
}
