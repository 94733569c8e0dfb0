// The terms that need no positions, and the sums over the particles that they come from.
#pragma once

#include "model/state/request.h"

// Direct: the dispersion correction and the reaction field's self energy. Reciprocal: self and background
// energy.
double model_constant_energy(const Model *model, const Request *request);
double model_dispersion_correction(const Model *model, const Request *request);

// For a model without soft particles. A pinned value takes the place of its own, whatever the parameters.
double model_correction_times_volume(const Model *model);
void model_pin_correction(Model *model, double times_volume);
void model_unpin_correction(Model *model);

// Apart from the dispersion correction, those terms are these times sums over the particles.
typedef struct SourceWeights {
    double charge_squared, net_charge_squared, dispersion_squared;
} SourceWeights;

SourceWeights model_source_weights(const Model *model, const Request *request);

// The energy of a whole force in two parts, and its virial: minus the energy's derivative by a strain of the
// box and all positions, which for a pair is r times F.
typedef struct Analysis {
    double coulomb, lennard_jones;
    double virial[3][3];
} Analysis;

// Adds the terms that need no positions.
void model_analyze_constants(const Model *model, const Request *request, Analysis *analysis);

// Sets the derivatives of the terms that need no positions. One that is infinite here becomes NaN.
void model_constant_derivatives(const Model *model, const Request *request, double *derivatives);

// The largest magnitude among the present charges or dispersion sources. It takes no pass over the particles.
double model_largest_source(const Model *model, SourceKind kind);
