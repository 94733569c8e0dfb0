// Sums over all particles. They are kept by chunks, so that a change costs in proportion to its size and the
// result does not depend on earlier changes.
#pragma once

#include "model/alchemy/soft_correction.h"
#include "model/lennard_jones/dispersion_correction.h"

typedef struct SourceSums {
    double charge, charge_squared, dispersion_squared;
    double largest[SOURCE_KINDS]; // in magnitude
} SourceSums;

typedef struct ChunkSums {
    SourceSums sources;        // of the particles without offsets
    DispersionMoments moments; // of those that are not soft
} ChunkSums;

typedef struct Totals {
    SourceSums sources;
    PairCoefficients tail;
    double dispersion_correction; // without the soft particles, and times the volume
    SoftCorrection soft;          // zeroed unless there are soft particles and a correction
    bool correction_is_pinned;
    double pinned_correction; // takes the place of the model's own

    OffsetTable defaults; // the particles at the globals' defaults; its values hold within an update
    SourceSums fixed_sources;
    ChunkSums *chunks;
    IndexSet stale_chunks;
} Totals;

Status totals_create(Totals *totals, Model *model);

// Before an update. Fails if it would make the correction infinite.
Status totals_prepare_update(Totals *totals, const Model *model, const ModelSpec *spec,
                             const UpdateScope *scope);

// After an update: each particle that may have changed, and then the rest.
void totals_take_particle(Totals *totals, const Model *model, int particle);
void totals_finish_update(Totals *totals, const Model *model, bool types_changed);

// After new values of the global parameters.
void totals_take_offsets(Totals *totals, const Model *model);
