// A move is one kernel that does a run of an integrator's work on every bundle: kicks, drifts, noise,
// constraints and sums.
#pragma once

#include "step/stepper.h"

typedef struct MoveCode {
    const char *function; // `mixed function(Move move, Bundle *bundle)`, which gives its part of the sum
    const char *text;     // that defines it, unless standard_moves.cl does
    int value_count;      // of the numbers that it finds in `move.values`
    int draws;            // random vectors for each atom
    bool reads_forces, changes_velocities, sums;
} MoveCode;

// Values: the step size, its inverse and the threshold. The second also has the part of a velocity that is
// kept, and the noise at unit mass.
extern const MoveCode VERLET_MOVE, LANGEVIN_MIDDLE_MOVE;
// The second has a value: the time by which the forces advance the velocities first.
extern const MoveCode KINETIC_ENERGY_MOVE, LATER_KINETIC_ENERGY_MOVE;

// The threshold with which constrain_shifts meets this relative tolerance of the lengths.
double constraint_threshold(Precision precision, double tolerance);

typedef struct Move Move;

// The stepper must outlive it.
Status move_create(Stepper *stepper, const MoveCode *code, Move **move);
void move_destroy(Move *move);

// Waits for the device if they have changed.
Status move_set_values(Move *move, const double *values);

typedef struct MoveRequest {
    Move *move;
    unsigned flags;   // see layout.h
    int noise_offset; // with HOST_NOISE
    // Of a generated move, four mixed an element: the forces that it keeps, and its per-atom variables.
    DeviceBuffer kept, variables;
} MoveRequest;

// For FROM_ENGINE. `bonded` covers the first atoms, or none.
typedef struct EngineForces {
    DeviceBuffer slots, sums, state, bonded;
} EngineForces;

// After the move, on its stream. Does nothing for one that has no sums.
Status move_send_sums(const Move *move, DeviceStream *stream);

Status move_add(const MoveRequest *request, const EngineForces *engine, Chain *chain);
// By itself on the host's stream, with the momentum that it needs, and the sending of its sums.
Status move_run(const MoveRequest *request);
