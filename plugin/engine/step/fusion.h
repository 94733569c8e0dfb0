// Decides how much of a Context's step is one launch, and says why no more is.
#pragma once

#include <stdbool.h>

typedef struct FusionFacts {
    const char *foreign_force; // the name of one that launches work of its own; NULL for none
    bool has_stock_pairs;      // a pair force, or a part of one, stays with OpenMM
    bool has_two_runtimes;     // some pair forces are periodic, and some are not
    bool is_deterministic;     // so that an evaluation may have to be repeated
    bool has_derivatives;      // of the energy, by a parameter
    bool has_stock_integrator; // also as a part of a CompoundIntegrator, which can be stepped by itself
    bool has_several_integrators;
    bool others_change_velocities; // as a Force that we don't know may
    bool has_collisions;           // of an AndersenThermostat, which stays with OpenMM if an integrator does
    bool wants_stock_noise;
} FusionFacts;

typedef struct Fusion {
    bool knows_all_work;  // of an evaluation, so that it can sum the energy
    bool fuses_energy;    // an evaluation of the energy, with its sum
    bool fuses_forces;    // an evaluation, with the update that takes its forces
    bool queues_steps;    // several of those, as one launch
    bool owns_velocities; // so that updates remove the motion of the centre of mass, and make the collisions
    bool draws_own_noise;
    bool allows_threads; // beside those of other Contexts
    // Why it does not fuse the forces: the two texts in turn.
    const char *subject, *obstacle;
} Fusion;

Fusion fusion_decide(const FusionFacts *facts);
