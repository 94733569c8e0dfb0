// An update is one kernel that does a run of an integrator's work on every atom: kicks, drifts,
// noise, constraints and sums.
#pragma once

#include "step/updater.h"

typedef struct UpdateCode {
    // Of `mixed function(Update update, Atom *atom)`, which gives its part of the sum. Every thread calls it,
    // also one whose atom is massless or missing.
    const char *function;
    const char *text; // that defines it, unless integrators.cl or thermostats.cl does
    int value_count;  // of the numbers that it finds in `update.values`
    int draws;        // random vectors for each atom
    bool reads_forces, changes_velocities, sums;
    int solves;         // its calls for constraints, of which none may depend on a condition
    int variable_count; // of the per-atom variables that it is run with
} UpdateCode;

// What is set on a built-in integrator. One without a thermostat has zeros for that.
typedef struct IntegratorSettings {
    double step_size, constraint_tolerance, friction, thermal_energy;
    double lag_in_steps; // of the velocities behind the positions, for the kinetic energy
} IntegratorSettings;

// By their names in layout.h.
void integrator_values(const IntegratorSettings *settings, double values[INTEGRATOR_VALUES]);
void drude_values(const IntegratorSettings *centres, const IntegratorSettings *relative, double wall_distance,
                  double values[DRUDE_VALUES]);
// The friction is the frequency of the collisions.
void collision_values(const IntegratorSettings *settings, double values[COLLISION_VALUES]);

typedef struct Update Update;

// The updater must outlive it. Updates with the same code share a kernel, and have values of their own.
Status update_create(Updater *updater, const UpdateCode *code, Update **update);
void update_destroy(Update *update);

// What an update in thermostats.cl has beside its values.
typedef struct UpdateExtras {
    const int *roles; // of each atom, in OpenMM's order; see layout.h
    DeviceBuffer chain_energies, chain_growths;
    Status (*add_sequel)(const void *argument, Chain *chain); // after each launch of the update; may be NULL
    const void *argument;
} UpdateExtras;

// Before its first launch. It copies the roles. The rest must outlive the update.
Status update_set_extras(Update *update, const UpdateExtras *extras);

// For the launches that follow.
Status update_set_values(Update *update, const double *values);
// For a kernel that sets some of them instead.
const DeviceBuffer *update_values(const Update *update);

// It is part of a plan's key, so it has no padding.
typedef struct UpdateRequest {
    const Update *update;
    // Of a generated update, four mixed an element: the forces that it keeps, and its per-atom variables.
    // Each is NULL, or stays as it is while the update lives.
    const DeviceBuffer *kept, *variables;
    unsigned flags;   // see layout.h
    int noise_offset; // with STOCK_NOISE
    // Likewise: the forces of a second group, which it only reads, and its tabulated functions.
    const DeviceBuffer *other_kept, *tables;
} UpdateRequest;

Updater *update_updater(const Update *update);
bool update_sums(const Update *update);

// `flags` are added to the request's.
Status update_add(const UpdateRequest *request, unsigned flags, Chain *chain);
