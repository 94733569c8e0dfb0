// The particles or the exceptions that have offsets, and their parameters under given global values.
#pragma once

#include "base/owner.h"
#include "model/definition/spec.h"

#include <stddef.h>

typedef enum OffsetKind { OFFSET_PARTICLES, OFFSET_EXCEPTIONS } OffsetKind;

typedef struct OffsetTable {
    OffsetKind kind;
    int count;
    int *targets;         // ascending
    int *slots;           // for each offset, where its target is in `targets`
    Parameters *values;   // the targets' parameters, from the latest offsets_evaluate
    double *epsilon_size; // the sum of the magnitudes that went into each epsilon
} OffsetTable;

Status offsets_create(Owner *owner, const ModelSpec *spec, OffsetKind kind, OffsetTable *table);

// Fills `values`. The spec's offsets must have the targets that the table was made for.
Status offsets_evaluate(OffsetTable *table, const ModelSpec *spec, const double *globals);

// The target's entry in `values`, or NULL.
const Parameters *offsets_find(const OffsetTable *table, int target);

// For a walk over all indices in order, with `slot` starting at zero: the index's entry in `values`, or NULL.
static inline const Parameters *offsets_next(const OffsetTable *table, int index, int *slot) {
    // NOLINTNEXTLINE(modernize-use-nullptr): C reads this too
    return *slot < table->count && table->targets[*slot] == index ? &table->values[(*slot)++] : NULL;
}
