// The device's copy of a model's perturbation.
#pragma once

#include "nonbonded/particles/particles.h"

typedef struct PerturbedData {
    const Particles *particles;
    const int *derivative_columns;
    DeviceBuffer marks, mixing_values; // by atom
    DeviceBuffer perturbed_atoms, exceptions, cores_by_subsets, term_starts;
    DeviceBuffer rows; // a state's, and then one for each derivative term
} PerturbedData;

// `data` starts zeroed. It may be tried again. Everything is yet to be written.
Status perturbed_data_initialize(PerturbedData *data, const Particles *particles,
                                 const int *derivative_columns);

// Follows the runtime's order of atoms, and waits for the device.
Status perturbed_data_place(PerturbedData *data);

// Through the runtime's row scatter.
Status perturbed_data_write_particle(const PerturbedData *data, int particle);
Status perturbed_data_write_exception(const PerturbedData *data, int exception);
// The cores, of which those that are not requested become zero, and the derivative terms.
Status perturbed_data_write_cores(const PerturbedData *data, const Request *request);

// ROWS_EACH rows for each core, perturbed particle and changing exception.
int perturbed_state_rows(const Model *model);
// All of them, or those of the model's latest change.
void perturbed_fill_state(const Model *model, const Request *request, bool only_change, double (*rows)[4]);
