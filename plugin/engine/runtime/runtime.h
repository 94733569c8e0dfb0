// What all of a Context's work shares on one device: the sorted atoms, their force sums, the box and the
// schedule. It knows no force. Forces join it as modules; see module.h.
//
// An evaluation is runtime_open, then each force's selection of its terms, runtime_launch and runtime_finish.
#pragma once

#include "base/box.h"
#include "kernel/config.h"
#include "kernel/stage_kind.h"
#include "runtime/fft_provider.h"

typedef struct Runtime Runtime;

typedef struct RuntimeSetup {
    DeviceContext *context;
    DeviceStream *stream; // the one that OpenMM's kernels run on
    Precision precision;
    Repeatability repeatability;
    int atom_count;
    bool is_periodic;
    bool has_no_pairs; // so that no module will need the sorted atoms
    FftProvider fft;   // zeroed if there is none, which limits the mesh size
    // Where several devices share the pairs: which one this is, and how many others there are. Number 0 has
    // all other terms.
    int domain, other_domains;
    int sharers; // other simulations that run on the device at the same time
} RuntimeSetup;

// The same memory at every evaluation.
typedef struct OpenMMBuffers {
    DeviceBuffer positions;   // four reals an atom; the fourth is ignored
    DeviceBuffer corrections; // four floats an atom to add to them, in mixed precision only; may be empty
    DeviceBuffer forces;      // int64 at scale 2^32, in x, y and z planes of a third of its size each
    DeviceBuffer energy;      // partial sums to add to: float in single precision, else double
    // Likewise, in rows with a column for each of OpenMM's derivatives; only if it has any.
    DeviceBuffer derivatives;
    int derivative_columns;
} OpenMMBuffers;

// Results that an evaluation has kept out of those. Whoever takes them leaves zero. All may be empty.
typedef struct SortedSums {
    DeviceBuffer slots, forces; // each atom's slot, and each slot's sum
    DeviceBuffer energies;
} SortedSums;

// STATUS_UNSUPPORTED, with the reason, for a device that the kernels can't run on.
Status runtime_check_device(const DeviceContext *context, Precision precision);

// What `setup` points to must outlive the runtime, and the runtime its forces.
Status runtime_create(const RuntimeSetup *setup, Runtime **runtime);
void runtime_destroy(Runtime *runtime);
const KernelConfig *runtime_config(const Runtime *runtime);

// OpenMM has swapped molecules or loaded a checkpoint, and `particles` has the particle of each atom.
void runtime_atoms_reordered(Runtime *runtime, const int *particles);

// With other domains: gives each atom its domain, the same on all devices. Until then all are in domain 0.
Status runtime_set_domains(Runtime *runtime, const int *domains);

// Four floats an atom, for free(). Waits for the device.
Status runtime_download_positions(Runtime *runtime, const OpenMMBuffers *buffers, float **positions);

typedef struct Evaluation {
    Box box;
    bool forces, energy;
} Evaluation;

// Starts with no term selected. Drops an evaluation that OpenMM has given up on.
Status runtime_open(Runtime *runtime, const OpenMMBuffers *buffers, const Evaluation *evaluation);

// Starts the selected terms on the runtime's own streams, after what is on OpenMM's stream.
Status runtime_launch(Runtime *runtime);

// Whether any term was, and is yet to be finished.
bool runtime_is_launched(const Runtime *runtime);

// Orders OpenMM's stream after the launched terms at once, for when OpenMM is about to change the
// positions.
Status runtime_join(Runtime *runtime);

// Adds the results to OpenMM's buffers, on its stream; does nothing unless a term was launched. If the energy
// was asked for or `inspect` is set, it waits for the device, and plans ahead from what the kernels found.
// `repeat` asks OpenMM to clear its buffers and evaluate again, for the sake of repeatability.
Status runtime_finish(Runtime *runtime, bool inspect, bool *repeat);
// Says that the open evaluation's energy stays on the device, and so is no reason to wait.
void runtime_keep_energy(Runtime *runtime);
// Between these two, such an evaluation may run beside what else is put on OpenMM's stream, if it is one
// plan.
void runtime_go_aside(Runtime *runtime);
Status runtime_come_back(Runtime *runtime);
// The first part of that, which never waits. Work that OpenMM then puts on its stream shares the wait.
Status runtime_export(Runtime *runtime);

// Whether a recent evaluation found a coordinate that is not finite. Its energy was then NaN.
bool runtime_is_blown_up(const Runtime *runtime);

// While on, the stages run in series and each evaluation or step waits for the device. Turning it on resets
// the times.
Status runtime_time_stages(Runtime *runtime, bool on);

typedef struct EngineReport {
    long long list_builds, list_overflows;
    size_t device_bytes;
    const char *toolchain; // lives as long as the DeviceContext
    long long timed_evaluations;
    double stage_microseconds[STAGE_COUNT]; // the mean over the timed evaluations
    // Of one force, in that force's report.
    long long evaluations;
    size_t list_entries, list_capacity; // an entry pairs one atom with a cluster of eight
    double list_radius;
} EngineReport;

// Waits for the device.
Status runtime_report(Runtime *runtime, EngineReport *report);
