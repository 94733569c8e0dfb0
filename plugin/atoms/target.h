// The device and precision that kernels are built for, and the few helpers that hide the precision.
#pragma once

#include "atoms/precision.h"
#include "device/device.h"
#include "model/model.h"

// How work is laid on the device. None of it changes what is computed.
typedef struct Tuning {
    int lanes;           // threads that share a cluster: 1, 32 or 64
    int warp_primitives; // NVIDIA's shuffles and votes; needs 32 lanes
    int resident_teams;  // on a compute unit, which limits the pair kernel's registers
    int sums;            // a SumKind
    int fused_phases;    // 1: one launch for the sort; 2: with the import, and one for the transform
    int buffer_percent;  // the list radius past the cutoff
    int pool_percent;    // the list's first size, against its estimate
    int fused_size;      // the largest mesh axis for the fused transform
    int coulomb_table;   // the smooth part of a pair from a table, not a polynomial
    int graphs;
    int streams; // beside the host's. 1: one for the mesh; 2: others for the pairs and the perturbed
                 // particles
} Tuning;

typedef enum SumKind { SUMS_INTEGER, SUMS_FLOAT, SUMS_VECTOR } SumKind;

typedef struct Target {
    DeviceContext *context;
    DeviceStream *stream; // the host program's; uploads go through it
    Precision precision;
    const Model *model;
    int domain, domain_count; // this device, and how many share direct space
    Tuning tuning;
} Target;

// The tuning follows from the device. FASTNB_TUNING="name=value,..." overrides it, for tests and benchmarks.
Status target_choose_tuning(Target *target, bool deterministic);

static inline bool target_is_periodic(const Target *target) {
    return method_is_periodic(target->model->spec.method);
}

DeviceType target_real(const Target *target, int width);
DeviceType target_wide(const Target *target);

// Zeroed, in order on the target's stream.
Status target_allocate(const Target *target, DeviceType type, size_t size, DeviceBuffer *buffer);
Status target_upload(const Target *target, const DeviceBuffer *buffer, const void *values);
// May overwrite `values`, which it converts to the target's reals.
Status target_create_table(const Target *target, int width, size_t size, double *values, DeviceTable *table);

// All of a buffer of floats or doubles. Waits for `stream`.
Status download_reals(const DeviceBuffer *buffer, DeviceStream *stream, double *values);

// Leaves as many floats at the start; and the other way round.
void narrow_in_place(void *doubles, size_t count);
void widen_in_place(void *floats, size_t count);

// The macros that specialise a program.
typedef struct Defines {
    const Target *target;
    size_t length;
    char text[16384];
} Defines;

void defines_start(Defines *defines, const Target *target);
void define_int(Defines *defines, const char *name, int value);
void define_real(Defines *defines, const char *name, double value);
// A macro of `t`, in Horner's form.
void define_polynomial(Defines *defines, const char *name, const double *coefficients, int terms);

typedef struct KernelName {
    const char *name;
    DeviceKernel **kernel;
} KernelName;

// Compiles `source` behind the common kernel code. The list of kernels ends with a null name.
Status defines_compile(const Defines *defines, const char *source, const KernelName *kernels,
                       DeviceProgram **program);

static inline size_t groups_for(size_t items, int group_size) {
    return (items + (size_t)group_size - 1) / (size_t)group_size;
}
