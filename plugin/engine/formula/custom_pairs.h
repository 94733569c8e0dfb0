// A pair force whose formula is generated kernel code, on one device's runtime.
#pragma once

#include "formula/spec.h"
#include "nonbonded/nonbonded.h"

typedef struct CustomPairs CustomPairs;

// Keeps no pointer into the spec. Until they are set, all parameters and globals are zero and there are no
// tables.
Status custom_create(Runtime *runtime, const CustomSpec *spec, CustomPairs **force);
void custom_destroy(CustomPairs *force);

// Moves its pairs into the pass of a force on the same runtime, if the two have the same exclusions, its
// cutoff is no longer, and that pass has no other generated force. Either may still be evaluated alone, and
// be destroyed first.
Status custom_fuse(CustomPairs *force, Nonbonded *nonbonded, bool *is_fused);

// Whether it would need a list, but all its particles are inert. It then computes nothing, and enters no
// pass: custom_fuse only says whether the exclusions agree, and must be called again once a particle acts.
bool custom_is_idle(const CustomPairs *force);

// Whether it needs no list as it is now, since it has no cutoff or the System is small.
bool custom_meets_all_pairs(const CustomPairs *force);

// Each reaches the device with the next evaluation, and costs nothing where the values are the same. An inert
// particle's pairs are all zero, derivatives included, and may be skipped.
void custom_set_particle(CustomPairs *force, int particle, const double *parameters, bool is_inert);
void custom_set_globals(CustomPairs *force, const double *globals);
Status custom_set_tables(CustomPairs *force, const double *values, size_t count);

// Makes the force part of the runtime's open evaluation.
Status custom_select(CustomPairs *force);

// As nonbonded_analyze. All of the energy counts as Lennard-Jones.
Status custom_analyze(CustomPairs *force, const OpenMMBuffers *buffers, const Box *box, double *forces,
                      Analysis *analysis);

// For a force with members, on domain 0, straight after an evaluation for which it was selected: sets the
// force's whole energy at each state, which has a value for each global. Waits for the device.
Status custom_state_energies(CustomPairs *force, const double *states, int state_count, double *energies);
