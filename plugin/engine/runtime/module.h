// How a part of a force plugs into the runtime, and what it finds there.
#pragma once

#include "atoms/atom_order.h"
#include "atoms/row_scatter.h"
#include "runtime/runtime.h"
#include "runtime/schedule.h"
#include "runtime/state_readback.h"

typedef struct Module Module;

// Each may be NULL. They are called in this order, for the modules in the order in which they were added, and
// whether or not a module has a task.
typedef struct ModuleMethods {
    // Rare work, for which the device is idle. A sort and new plans follow.
    Status (*refit)(Module *module);
    // Before each evaluation: compiles what its task needs, and sends changed parameters.
    Status (*prepare)(Module *module);
    // Once the device has the evaluation's box.
    Status (*follow_box)(Module *module, Chain *now);
    // Only for a new plan. The trunk ends with the sort; a module extends it, or branches off.
    Status (*add_stages)(Module *module, Chain *trunk);
    // After that of all modules.
    Status (*add_late_stages)(Module *module);
    // In the place of all others, for a module that needs no sorted atoms. It adds to OpenMM's buffers or to
    // runtime_unsorted_sums. In a step it runs beside the sort, and otherwise on OpenMM's stream.
    Status (*add_unsorted)(Module *module, Chain *chain);
    // Adds its partial energies and derivatives to OpenMM's, and clears them.
    Status (*export_sums)(Module *module, Chain *openmm);
    // Instead of that, if OpenMM gave up on the evaluation.
    Status (*clear_sums)(Module *module);
    // Now and then, with its counters after some recent evaluation.
    void (*observe)(Module *module, const uint32_t *counters);

    // Its unsorted work is most of a step, so it is on the trunk, and the other modules' runs beside it.
    bool is_long;
} ModuleMethods;

// The first member of the struct that it stands for.
struct Module {
    const ModuleMethods *methods;
    double cutoff;     // if it looks for neighbours; else zero
    int counter_count; // words of the atoms' state that are its own
    // What it does in the open evaluation, in its own code; zero for nothing. A plan is replayed for the same
    // tasks, so all else that add_stages reads must stay the same until runtime_forget_plans.
    unsigned task;

    Runtime *runtime;
    Module *next;
    int first_counter;
};

struct Runtime {
    RuntimeSetup setup;
    KernelConfig config;
    Atoms atoms;
    AtomOrder order;
    RowScatter scatter;
    Schedule schedule;
    StateReadback readback;
    Module *modules;

    OpenMMBuffers buffers;
    Evaluation evaluation;
    long long box_version, grid_version; // grow whenever the device gets a box, and the grid is fitted

    // A module may set these at any time. Each implies the next.
    bool needs_grid, needs_refit, needs_sort;

    // The runtime's own.
    Owner owner;
    bool needs_box, is_launched, is_exported, is_blown_up, awaits_energy;
    EnergyExport energy_export;
    unsigned *tasks; // part of a plan's key: the evaluation's kind, then each module's task
    DeviceBuffer no_corrections, unsorted_sums, apart_sums, apart_forces;
};

// Each waits for the device, and may be called between evaluations or before runtime_launch. A module that
// was never added may be removed.
Status runtime_add(Runtime *runtime, Module *module);
void runtime_remove(Module *module);

// Call when anything that a stage is launched with has changed.
void runtime_forget_plans(Runtime *runtime);
// The same before any of it is freed. Waits for the device.
void runtime_retire_plans(Runtime *runtime);

// Checks OpenMM's buffers, and makes them the atoms'.
Status runtime_take_buffers(Runtime *runtime, const OpenMMBuffers *buffers);

// In `prepare`: starts the runtime's row scatter, on a stream that follows the latest evaluation but, where
// it can, not OpenMM's work since then.
Status runtime_begin_rows(Runtime *runtime);

// Brings the device up to date for the open evaluation, and gives the stream that this starts on.
Status runtime_prepare(Runtime *runtime, DeviceStream **stream);
// The import, the sort and the stages of the modules that need them; nothing unless one of those has a task.
// Without `imports`, an update earlier in the same plan must have done the import.
Status runtime_add_stages(Runtime *runtime, Chain *trunk, bool imports);
// The stages of the other modules.
Status runtime_add_unsorted(Runtime *runtime, Chain *chain);
// Hands the sums to OpenMM, and ends the evaluation.
Status runtime_add_export(Runtime *runtime, Chain *chain);
bool runtime_has_task(const Runtime *runtime, bool is_sorted);

// Where forces are summed in floats, a module without a sort gets sums for the first so many atoms.
Status runtime_reserve_unsorted_sums(Runtime *runtime, size_t atom_count);
// Those sums, in an evaluation whose forces an update will take. Otherwise it is empty.
DeviceBuffer runtime_unsorted_sums(const Runtime *runtime);

// These three take the place of runtime_launch, in turn. The first brings the device up to date, and does not
// touch it if nothing has changed.
Status runtime_open_step(Runtime *runtime);
// Gives the plan that `write` makes, or has made for the same `step` and tasks, for schedule_play_steps. For
// the energy, it must include the export. For the forces, its last kernel must take them and end the
// evaluation, and no runtime_finish follows.
Status runtime_plan_step(Runtime *runtime, Bytes step, StageWriter *write, void *argument, Plan **plan);
// Once that has been played or deferred.
Status runtime_close_step(Runtime *runtime);
// Between steps, with none deferred. Now and then it plans ahead from what the kernels have reported.
Status runtime_poll(Runtime *runtime);

// Work between evaluations, in order on OpenMM's stream. It gets a plan only while stages are timed.
Status runtime_run_alone(Runtime *runtime, Bytes step, StageWriter *write, void *argument);

// Waits for the present state, and plans ahead from it.
Status runtime_inspect(Runtime *runtime);

// For export_sums and clear_sums.
Status runtime_export_energy(Runtime *runtime, Chain *openmm, const DeviceBuffer *partial);
// `partial` has rows of `count` derivatives, which belong in these columns of OpenMM's.
Status runtime_export_derivatives(Runtime *runtime, Chain *openmm, const DeviceBuffer *partial, int count,
                                  const int *columns);
Status runtime_clear(Runtime *runtime, const DeviceBuffer *partial);
