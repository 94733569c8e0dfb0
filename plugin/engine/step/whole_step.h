// An evaluation and the update that takes its forces, as one plan of the runtime:
//
//     { import, sort, { pairs | mesh } | bonded terms, OpenMM's terms, momentum } -> update
//
// and likewise an evaluation of the energy alone:
//
//     { import, sort, { pairs | mesh } | bonded terms, OpenMM's terms, kinetic energy } -> export -> total
#pragma once

#include "bonded/bonded.h"
#include "runtime/runtime.h"
#include "step/total.h"
#include "step/update.h"

// Terms that OpenMM computes, and adds to its own forces. Those must start as zero, and end so.
typedef struct StockTerms {
    Status (*enqueue)(void *argument, DeviceStream *stream); // NULL for none; it may be recorded and replayed
    void *argument;
} StockTerms;

typedef struct WholeStep {
    Stepper *stepper;
    UpdateRequest request;
    Bonded *bonded; // may be NULL
    unsigned force_groups;
    StockTerms stock_terms;
    DeviceHandle noise; // the stepper's host noise, which may move
    // Only for the energy. Its update may be NULL, and must read no forces.
    Total *total;
    DeviceBuffer openmm_energy;
} WholeStep;

// Whether the step needs FROM_OPENMM for the sake of these.
bool whole_step_uses_openmm_forces(const Bonded *bonded);

// In the place of runtime_launch and runtime_finish. A plan is replayed for the same `kind` and tasks, so the
// same kind must always come with the same step, which must stay where it is.
Status whole_step_run(WholeStep *step, unsigned kind, Runtime *runtime);
// The same in the place of runtime_launch alone. It sends the total, and the update's sums, to the host.
Status whole_step_run_energy(WholeStep *step, unsigned kind, Runtime *runtime);
