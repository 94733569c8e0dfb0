// The whole sum in double precision on the host, in O(N log N).
//
// With MESH_BSPLINE it equals stock's Reference platform to rounding, except in small triclinic boxes, where
// that platform's neighbour list misses pairs. There it equals brute force and stock's CPU platform.
#pragma once

#include "model/model.h"

typedef struct Reference Reference;

// The model must outlive it, and may change between evaluations.
Status reference_create(Model *model, Reference **reference);
void reference_destroy(Reference *reference);

// Adds to `forces` if they are requested, and sets `energy`, constant terms included. Three doubles an atom.
// A coordinate that is NaN or beyond MAX_COORDINATE makes all results NaN.
Status reference_evaluate(Reference *reference, const Request *request, const double *positions,
                          double *forces, double *energy);

// The same for the soft particles' and coupled exceptions' Lennard-Jones terms and the dispersion correction
// alone, but with the derivatives of the whole.
Status reference_complete(Reference *reference, const Request *request, const double *positions,
                          double *forces, double *energy);

// Of the latest evaluation, in the order of the model's.
const double *reference_derivatives(const Reference *reference);

// Sets each state's energy less the present one's. A state has a value for each global.
Status reference_state_energies(Reference *reference, const Request *request, const double *positions,
                                const double *states, int state_count, double *differences);

// Sets `analysis` and `forces`, which may be NULL, for the request's box and spaces. A failure changes
// neither.
Status reference_analyze(Reference *reference, const Request *request, const double *positions,
                         double *forces, Analysis *analysis);
