// Adds the forces of two Contexts to a third's, weighed by functions of their two energies, with no wait for
// the host. Those are an ATMForce's forces.
#pragma once

#include "step/stepper.h"

typedef struct StateWeights StateWeights;

enum { STATES = 2 };

// The steppers must outlive it, and the device must have doubles. `text` defines
//
//     void find_weights(const precise *values, precise *weights)
Status state_weights_create(const Stepper *outer, Stepper *const states[STATES], const char *text,
                            StateWeights **weights);
void state_weights_destroy(StateWeights *weights);

// A particle that is displaced by the vector between two others passes its force on to those.
typedef struct Lever {
    int destination, origin; // or -1
} Lever;

// Before the first evaluation, and after any change. Each order has the particle of each atom, and the levers
// are a particle's in each state. Waits for the device.
Status state_weights_arrange(StateWeights *weights, const int *outer_order, const int *const orders[STATES],
                             const Lever *levers);

// After an evaluation of each state, whose results it takes from OpenMM's buffers. `shared` is part of both.
// The first of the CARRIED_VALUES are the host's parts of the energies.
Status state_weights_apply(StateWeights *weights, const SortedSums *shared, const double *values);
