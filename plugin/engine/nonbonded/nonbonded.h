// A model of a NonbondedForce on one device's runtime.
#pragma once

#include "model/model.h"
#include "nonbonded/displaced/role.h"
#include "runtime/runtime.h"

typedef struct Nonbonded Nonbonded;

typedef struct NonbondedOptions {
    const int *derivative_columns; // where each of the model's derivatives is among OpenMM's
    // Molecules that OpenMM swaps have the same exceptions, of which the same are pure exclusions. Unless
    // this is set, they also have the same parameters now, apart from offsets and subsets.
    bool swaps_may_differ;
} NonbondedOptions;

// The model and the columns must outlive the force. Several devices may share a model; domain 0 alone has
// reciprocal space and the terms that need no positions, and may change the model.
Status nonbonded_create(Runtime *runtime, Model *model, const NonbondedOptions *options, Nonbonded **force);
void nonbonded_destroy(Nonbonded *force);

// Call after model_update or model_set_globals. The model's change goes to the device with the next
// evaluation.
void nonbonded_take_change(Nonbonded *force);

// These write charges to the fourth component of OpenMM's positions, on its stream: those of that change;
// and all of them, if `is_done` says that the device had them.
Status nonbonded_store_changed_charges(Nonbonded *force, const OpenMMBuffers *buffers);
Status nonbonded_store_all_charges(Nonbonded *force, const OpenMMBuffers *buffers, bool *is_done);

// Makes the request's terms part of the runtime's open evaluation, whose box and kind it has. Sets `energy`
// to the terms that need no positions; the others go to the energy buffer. Calls model_set_box. Derivatives
// get all but model_constant_derivatives.
Status nonbonded_select(Nonbonded *force, const Request *request, double *energy);

// Whether it can have a SharingRole: not if another evaluator is in its pass, or with several devices.
bool nonbonded_can_share(const Nonbonded *force);
// Waits for the device if they are not the same as before.
Status nonbonded_set_displaced(Nonbonded *force, const int *particles, int count);
// For the evaluations that follow, which must be of the forces and the energy. Both roles leave the shared
// pairs out of OpenMM's buffers.
void nonbonded_set_role(Nonbonded *force, SharingRole role);
// Those pairs, after an evaluation of a force that lends them.
SortedSums nonbonded_take_shared(Nonbonded *force);

// A whole evaluation of this force apart from OpenMM's, which waits for the device and leaves OpenMM's
// sums alone. Sets `analysis` and `forces` (three doubles an atom, in OpenMM's order), for the request's
// box and spaces.
Status nonbonded_analyze(Nonbonded *force, const OpenMMBuffers *buffers, const Request *request,
                         double *forces, Analysis *analysis);

// Straight after an evaluation of energy with this request, on domain 0: sets each state's energy less the
// present one's. A state has a value for each global. Waits for the device.
Status nonbonded_state_energies(Nonbonded *force, const Request *request, const double *states,
                                int state_count, double *differences);

// Waits for the device.
Status nonbonded_report(Nonbonded *force, EngineReport *report);

// For another evaluator that has these exclusions: the force's pass, or NULL if its own differ.
struct PairPass *nonbonded_pass_for(Nonbonded *force, const int *exclusion_starts, const int *exclusions);
