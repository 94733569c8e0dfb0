// The path of the perturbed particles: the soft cores, and direct space's part of derivatives and of scans.
#pragma once

#include "pairs/pairs.h"
#include "pairs/perturbed_data.h"

typedef struct PerturbedKernels {
    DeviceProgram *program;
    DeviceKernel *terms, *states, *export_derivatives;
    DeviceBuffer energies;
} PerturbedKernels;

typedef struct Perturbed {
    bool is_ready;
    const Pairs *pairs;
    PerturbedData data;
    PerturbedKernels evaluation, analysis;
    // Only with derivatives. Reciprocal space sets a potential for each kind of source and perturbed
    // particle.
    DeviceBuffer gradient, potentials;
} Perturbed;

// `perturbed` starts zeroed, and is released whether or not this succeeds. It may be tried again.
Status perturbed_initialize(Perturbed *perturbed, const Pairs *pairs, const int *derivative_columns);
void perturbed_release(Perturbed *perturbed);

bool perturbed_has_work(const Perturbed *perturbed, const Request *request);

// These follow an atoms_sort, and cores that were written for the request.
Status perturbed_evaluate(const Perturbed *perturbed, DeviceStream *stream, const Request *request);
// As pairs_prepare_analysis and pairs_analyze, with the tallies in the analysis's energies.
Status perturbed_prepare_analysis(Perturbed *perturbed);
Status perturbed_analyze(const Perturbed *perturbed, DeviceStream *stream, const Request *request);

// Adds to the host's derivatives, which lie in rows of `columns`.
Status perturbed_export_derivatives(const Perturbed *perturbed, DeviceStream *stream, const Request *request,
                                    const DeviceBuffer *derivatives, int columns);

// Sets partial energies, which take turns among the states whose rows are given.
size_t perturbed_state_energies_size(const Perturbed *perturbed, int states);
Status perturbed_state_energies(const Perturbed *perturbed, DeviceStream *stream, const Request *request,
                                int states, const DeviceBuffer *rows, const DeviceBuffer *energies);
