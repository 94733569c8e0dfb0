// Stands in for the host program: owns the buffers, and evaluates a model on a runtime.
#pragma once

#include "all_pairs/all_pairs.h"
#include "model/systems.h"
#include "nonbonded/nonbonded.h"

enum { RIG_DERIVATIVE_ROWS = 50, RIG_DERIVATIVE_COLUMNS = 6 };

typedef struct Rig {
    RuntimeSetup setup;
    Model *model;
    Runtime *runtime;
    Nonbonded *force;
    AllPairs *all_pairs; // in the place of `force`; see rig_all_pairs.h
    unsigned all_pairs_terms;
    const int *derivative_columns;
    OpenMMBuffers buffers;
    int count;
    double *forces, energy; // of the latest evaluation
} Rig;

// rig_open is rig_prepare and then rig_start, which makes the runtime and the force. The rig is to be closed
// whether or not they succeed.
Status rig_prepare(Rig *rig, DeviceContext *context, const ModelSpec *spec, Precision precision);
Status rig_start(Rig *rig);
Status rig_open(Rig *rig, DeviceContext *context, const ModelSpec *spec, Precision precision,
                bool deterministic);
void rig_close(Rig *rig);

// Loads the positions and clears the host's sums.
Status rig_load(Rig *rig, const double *positions);
// Opens an evaluation, and launches the request.
Status rig_begin(Rig *rig, const Request *request);
Status rig_evaluate(Rig *rig, const Request *request, const double *positions);
EngineReport rig_report(const Rig *rig);

Request whole_request(Box box);

// Compares the latest evaluation with brute force in direct space and the reference sum in reciprocal space
// and under couplings, atom by atom. Atoms with a pair within rounding of the cutoff are left out, since
// its force may jump there.
void rig_check(const Rig *rig, const Request *request, const double *positions);

void rig_evaluate_and_check(Rig *rig, const Request *request, const double *positions);

// Analyses, and compares the result with the reference sum's.
void rig_check_analysis(Rig *rig, const Request *request, const double *positions);
