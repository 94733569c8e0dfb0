// The energies of one configuration at many states of the global parameters, less the present state's.
//
// Only the perturbed terms of direct space are summed for each state. Reciprocal space is quadratic in the
// sources, so it needs the potential at the perturbed particles: once from the present sources, and once from
// each trial, where the trials span the states' changes to the sources.
#pragma once

#include "model/state/request.h"

// Each row has a number for each perturbed particle.
typedef struct Trials {
    int count;
    double *changes;    // a row for each state
    double *sources;    // a row for each trial. They are orthogonal, and at most 1 in size.
    double *potentials; // for the caller to fill: a row for the present sources, then one for each trial
} Trials;

typedef struct StateEnergies {
    int state_count;
    // Of each state and then the present one. The caller adds direct space's perturbed terms.
    double *energies;
    double *present; // the globals
    Trials trials[SOURCE_KINDS];
    Owner owner;
} StateEnergies;

typedef void StateVisitor(void *argument, int state);

// Takes the model through the states, which have a value for each global, and back to the present one, and
// calls `visit` at each. It is back after a failure too. Release the result's owner either way.
Status state_energies_begin(StateEnergies *sums, Model *model, const Request *request, const double *states,
                            int state_count, StateVisitor *visit, void *argument);
// Sets a difference for each state. Potentials are needed only for the kinds that have trials.
void state_energies_finish(const StateEnergies *sums, const Model *model, double *differences);
