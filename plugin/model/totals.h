// Sums over all particles. They are kept by blocks, so that a change costs in proportion to its size and the
// result does not depend on earlier changes.
#pragma once

#include "model/alchemy/soft_correction.h"
#include "model/dispersion_correction.h"

typedef struct SourceSums {
    double charge, charge_squared, dispersion_squared;
} SourceSums;

typedef struct BlockSums {
    SourceSums sources;        // of the particles without offsets
    DispersionMoments moments; // of those that are not soft
} BlockSums;

typedef struct Totals {
    SourceSums sources;
    PairCoefficients tail;
    double dispersion_correction; // without the soft particles, and times the volume
    SoftCorrection soft;          // zeroed unless there are soft particles and a correction

    SourceSums fixed_sources;
    BlockSums *blocks;
    IndexSet stale_blocks;
} Totals;

// After a failure they still have to be freed.
Status totals_create(Model *model);
void totals_free(Totals *totals);

// Fails if the correction would be infinite with this particle or this table.
Status totals_check_particle(const Totals *totals, const Parameters *particle);
Status totals_check_table(const Totals *totals, const PairAdditions *additions);

// After an update: each particle that may have changed, and then the rest.
void totals_take_particle(Model *model, int particle);
void totals_finish_update(Model *model, bool types_changed);

// After new values of the global parameters.
void totals_take_offsets(Model *model);
