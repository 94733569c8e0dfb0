// The module of the perturbed particles: the soft cores, and direct space's part of derivatives and of the
// energies of many states.
#pragma once

#include "nonbonded/direct/direct.h"
#include "nonbonded/perturbed/perturbed_data.h"

typedef struct PerturbedKernels {
    DeviceProgram *program;
    DeviceKernel *terms, *states, *export_derivatives;
    DeviceBuffer energies;
} PerturbedKernels;

typedef struct Perturbed {
    Module module;
    const Direct *direct;
    bool is_ready;
    PerturbedData data;
    PerturbedKernels evaluation, analysis;
    // Only with derivatives. Reciprocal space sets a potential for each kind of source and perturbed
    // particle.
    DeviceBuffer gradient, potentials;
    int source_kinds; // that the open evaluation sums there
} Perturbed;

// `perturbed` starts zeroed. It costs nothing until it is made ready, which may be tried again; its data are
// then yet to be written.
Status perturbed_initialize(Perturbed *perturbed, Runtime *runtime, const Direct *direct);
Status perturbed_make_ready(Perturbed *perturbed, const int *derivative_columns);

// Makes it part of the open evaluation, if it has work there. The cores must be written for the request. An
// analysis leaves partial sums of TALLY_PARTS each in its energies.
void perturbed_select(Perturbed *perturbed, const Request *request, bool is_analysis);

// Sets partial energies, which take turns among the states whose rows are given.
size_t perturbed_state_energies_size(const Perturbed *perturbed, int states);
Status perturbed_state_energies(const Perturbed *perturbed, Chain *now, const Request *request, int states,
                                const DeviceBuffer *rows, const DeviceBuffer *energies);
