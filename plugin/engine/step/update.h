// An update is one kernel that does a run of an integrator's work on every constraint group: kicks, drifts,
// noise, constraints and sums.
#pragma once

#include "step/stepper.h"

typedef struct UpdateCode {
    const char *function; // `mixed function(Update update, Bundle *constraint group)`, which gives its part
                          // of the sum
    const char *text;     // that defines it, unless integrators.cl does
    int value_count;      // of the numbers that it finds in `update.values`
    int draws;            // random vectors for each atom
    bool reads_forces, changes_velocities, sums;
} UpdateCode;

// Values: the step size, its inverse and the threshold. The second also has the part of a velocity that is
// kept, and the noise at unit mass.
extern const UpdateCode VERLET_UPDATE, LANGEVIN_MIDDLE_UPDATE;
// The second has a value: the time by which the forces advance the velocities first.
extern const UpdateCode KINETIC_ENERGY_UPDATE, LATER_KINETIC_ENERGY_UPDATE;

// The threshold with which constrain_shifts meets this relative tolerance of the lengths.
double constraint_threshold(Precision precision, double tolerance);

typedef struct Update Update;

// The stepper must outlive it.
Status update_create(Stepper *stepper, const UpdateCode *code, Update **update);
void update_destroy(Update *update);

// Waits for the device if they have changed.
Status update_set_values(Update *update, const double *values);

typedef struct UpdateRequest {
    Update *update;
    unsigned flags;   // see layout.h
    int noise_offset; // with STOCK_NOISE
    // Of a generated update, four mixed an element: the forces that it keeps, and its per-atom variables.
    DeviceBuffer kept, variables;
} UpdateRequest;

// For FROM_ENGINE. `bonded` covers the first atoms, or none.
typedef struct EngineForces {
    DeviceBuffer slots, sums, state, bonded;
} EngineForces;

// After the update, on its stream. Does nothing for one that has no sums.
Status update_send_sums(const Update *update, DeviceStream *stream);

Status update_add(const UpdateRequest *request, const EngineForces *engine, Chain *chain);
// By itself on OpenMM's stream, with the momentum that it needs, and the sending of its sums.
Status update_run(const UpdateRequest *request);
