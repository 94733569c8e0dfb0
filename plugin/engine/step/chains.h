// The Nose-Hoover chains of one integrator. Thermostat t has chain 2 t for its atoms and the centres of its
// pairs, and chain 2 t + 1 for the relative motion of its pairs.
#pragma once

#include "step/update.h"

enum { LONGEST_CHAIN = 16 };

// What all chains share.
typedef struct ChainShape {
    int count, length;
    int parts, stages; // of a step, and of each part: 1, 3, 5 or 7
} ChainShape;

typedef struct ChainSettings {
    double freedoms, thermal_energy, frequency, step_size;
} ChainSettings;

typedef struct Bead {
    double position, velocity;
} Bead;

typedef struct Chains Chains;

// The beads start at rest. The updater must outlive it.
Status chains_create(Updater *updater, const ChainShape *shape, Chains **chains);
void chains_destroy(Chains *chains);

// For the updates in thermostats.cl. With `moves_them`, the chains take a step after each of its launches.
UpdateExtras chains_extras(const Chains *chains, const int *roles, bool moves_them);

// One for each chain. Waits for the device if they have changed.
Status chains_set(Chains *chains, const ChainSettings *settings);

// These wait for the device. The beads lie chain after chain.
Status chains_set_beads(const Chains *chains, const Bead *beads);
Status chains_get_beads(const Chains *chains, Bead *beads);
// Of each chain's atoms, as the latest update has summed it.
Status chains_get_kinetic_energies(const Chains *chains, double *energies);

// Of the beads of one chain.
double chain_energy(const ChainSettings *settings, const Bead *beads, int length);
