// One evaluation of a model on a device, on the host program's own buffers.
#pragma once

#include "atoms/precision.h"
#include "device/device.h"
#include "mesh/fft_provider.h"
#include "model/model.h"

typedef struct Engine Engine;

typedef struct EngineHost {
    DeviceContext *context;
    DeviceStream *stream; // the one that the host program's kernels run on
    Precision precision;
    bool deterministic;
    FftProvider fft; // zeroed if there is none, which limits the mesh size
    // Where several engines share a model: which one this is, and how many others there are. Number 0 alone
    // has reciprocal space and the terms that need no positions, and may change the model.
    int domain, other_domains;
    const int *derivative_columns; // where each of the model's derivatives is among the host's
} EngineHost;

// The same memory at every evaluation.
typedef struct EngineBuffers {
    DeviceBuffer positions;   // four reals an atom; the fourth is ignored
    DeviceBuffer corrections; // four floats an atom to add to them, in mixed precision only; may be empty
    DeviceBuffer forces;      // int64 at scale 2^32, in x, y and z planes of a third of its size each
    DeviceBuffer energy;      // partial sums to add to: float in single precision, else double
    // Likewise, in rows with a column for each of the host's derivatives; only if the model has any.
    DeviceBuffer derivatives;
    int derivative_columns;
} EngineBuffers;

// The model and what `host` points to must outlive the engine.
Status engine_create(const EngineHost *host, Model *model, Engine **engine);
void engine_destroy(Engine *engine);

// Call after model_update or model_set_globals. The model's change goes to the device with the next
// evaluation.
void engine_take_change(Engine *engine);
// Also writes the charges of that change to the fourth component of the host's positions, on its stream.
Status engine_store_charges(Engine *engine, const EngineBuffers *buffers);

// The host has swapped molecules or loaded a checkpoint, and `order` has the particle of each atom. Swapped
// molecules have the same exceptions, of which the same are pure exclusions, and had the same parameters when
// the engine was made, apart from offsets and subsets.
void engine_atoms_reordered(Engine *engine, const int *order);

// With other domains: gives each atom its domain, the same on all engines. Until then all atoms are in domain
// 0.
Status engine_set_domains(Engine *engine, const int *domains);

// Four floats an atom, for free(). Waits for the device.
Status engine_download_positions(Engine *engine, const EngineBuffers *buffers, float **positions);

// Starts an evaluation on the engine's own streams, after what is on the host's stream. Sets `energy` to the
// terms that need no positions; the others go to the energy buffer. Calls model_set_box. Derivatives get all
// but model_constant_derivatives.
Status engine_begin(Engine *engine, const EngineBuffers *buffers, const Request *request, double *energy);

// Adds the results to the host's buffers, on its stream; does nothing unless an evaluation was begun.
// Non-finite coordinates are reported a few evaluations late, unless energy was requested or `inspect` is
// set: then this waits for the device. `repeat` asks the host to clear its buffers and evaluate again; only a
// deterministic engine sets it.
Status engine_finish(Engine *engine, bool inspect, bool *repeat);

// A whole evaluation apart from the host's, which waits for the device and leaves the host's sums alone. Sets
// `analysis` and `forces` (three doubles an atom, in the host's order), for the request's box and spaces.
Status engine_analyze(Engine *engine, const EngineBuffers *buffers, const Request *request, double *forces,
                      Analysis *analysis);

// Straight after an evaluation of energy with this request, on domain 0: sets each state's energy less the
// present one's. A state has a value for each global. Waits for the device.
Status engine_state_energies(Engine *engine, const Request *request, const double *states, int state_count,
                             double *differences);

typedef enum Stage {
    STAGE_COPIES, // from the host's positions and to its forces
    STAGE_SORT,
    STAGE_SEARCH,
    STAGE_PAIRS, // with the pruning and the exceptions, which share its kernel
    STAGE_SPREAD,
    STAGE_TRANSFORM,
    STAGE_GATHER,
    STAGE_COUNT,
} Stage;

// While on, the stages run in series and each evaluation waits for the device. Turning it on resets the
// times.
Status engine_time_stages(Engine *engine, bool on);

typedef struct EngineReport {
    long long evaluations, list_builds, list_overflows;
    size_t list_entries, list_capacity; // an entry pairs one atom with a cluster of eight
    double list_radius;
    size_t device_bytes;
    long long timed_evaluations;
    double stage_microseconds[STAGE_COUNT]; // the mean over the timed evaluations
} EngineReport;

// Waits for the device.
Status engine_report(Engine *engine, EngineReport *report);
