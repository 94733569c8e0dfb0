// Weighs the forces of two Contexts by functions of their two energies, with no wait for the host. An
// ATMForce's forces are the sum of those.
#pragma once

#include "step/stepper.h"

typedef struct StateWeights StateWeights;

// The device must have doubles. `text` defines
//
//     void find_weights(const precise *values, precise *weights)
Status state_weights_create(const KernelConfig *config, const char *text, StateWeights **weights);
void state_weights_destroy(StateWeights *weights);

// The first two of the CARRIED_VALUES are the host's parts of the energies. The kernel adds each state's
// SCALAR_POTENTIAL_ENERGY to those.
Status state_weights_apply(const StateWeights *weights, const Stepper *first, const Stepper *second,
                           const double *values);
