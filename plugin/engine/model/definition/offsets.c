#include "model/definition/offsets.h"

#include "base/index_set.h"
#include "base/memory.h"

#include <stdlib.h>

// An epsilon this little below zero, as a share of its terms, is zero. Scales that once were floats pass.
#define EPSILON_ROUNDING 1e-7
#define SIGMA_ROUNDING 1e-7 // nm

typedef struct OffsetList {
    const Offset *offsets;
    int count, target_count;
    const char *target_name;
} OffsetList;

static OffsetList list_of(const ModelSpec *spec, OffsetKind kind) {
    if (kind == OFFSET_PARTICLES)
        return (OffsetList){spec->particle_offsets, spec->particle_offset_count, spec->particle_count,
                            "particle"};
    return (OffsetList){spec->exception_offsets, spec->exception_offset_count, spec->exception_count,
                        "exception"};
}

static Status assign_slots(Owner *owner, OffsetTable *table, const OffsetList *list, int *slot_of) {
    for (int i = 0; i < list->count; i++) {
        table->count += !slot_of[list->offsets[i].target];
        slot_of[list->offsets[i].target] = 1;
    }
    TRY(OWN_ARRAY(owner, table->targets, table->count));
    TRY(OWN_ARRAY(owner, table->slots, list->count));
    TRY(OWN_ARRAY(owner, table->values, table->count));
    TRY(OWN_ARRAY(owner, table->epsilon_size, table->count));
    for (int target = 0, slot = 0; slot < table->count; target++)
        if (slot_of[target]) {
            table->targets[slot] = target;
            slot_of[target] = slot++;
        }
    for (int i = 0; i < list->count; i++)
        table->slots[i] = slot_of[list->offsets[i].target];
    return STATUS_OK;
}

Status offsets_create(Owner *owner, const ModelSpec *spec, OffsetKind kind, OffsetTable *table) {
    *table = (OffsetTable){.kind = kind};
    const OffsetList list = list_of(spec, kind);
    if (list.count == 0)
        return STATUS_OK;
    int *slot_of;
    TRY(ALLOCATE(slot_of, list.target_count));
    const Status status = assign_slots(owner, table, &list, slot_of);
    free(slot_of);
    return status;
}

const Parameters *offsets_find(const OffsetTable *table, int target) {
    const int *found = find_index(table->targets, table->count, target);
    return found ? &table->values[found - table->targets] : NULL;
}

static Status keep_sigma_positive(Parameters *value, int particle) {
    if (value->sigma < -SIGMA_ROUNDING)
        return status_fail(STATUS_INVALID,
                           "the global parameters make the sigma of particle %d negative, so it has no "
                           "geometric mean: %g",
                           particle, value->sigma);
    value->sigma = fmax(value->sigma, 0);
    return STATUS_OK;
}

Status offsets_evaluate(OffsetTable *table, const ModelSpec *spec, const double *globals) {
    const OffsetList list = list_of(spec, table->kind);
    for (int slot = 0; slot < table->count; slot++) {
        const int target = table->targets[slot];
        table->values[slot] =
            table->kind == OFFSET_PARTICLES ? spec->particles[target] : spec->exceptions[target].parameters;
        table->epsilon_size[slot] = table->values[slot].epsilon;
    }
    for (int i = 0; i < list.count; i++) {
        const Parameters *scale = &list.offsets[i].scale;
        const double global = globals[list.offsets[i].global];
        Parameters *value = &table->values[table->slots[i]];
        value->charge += global * scale->charge;
        value->sigma += global * scale->sigma;
        value->epsilon += global * scale->epsilon;
        // A global that should be zero may itself be a rounding error, hence at least the whole scale.
        table->epsilon_size[table->slots[i]] += fmax(fabs(global), 1) * fabs(scale->epsilon);
    }
    for (int slot = 0; slot < table->count; slot++) {
        Parameters *value = &table->values[slot];
        if (value->epsilon < 0 && value->epsilon > -EPSILON_ROUNDING * table->epsilon_size[slot])
            value->epsilon = 0;
        if (spec->takes_any_value)
            continue;
        if (!isfinite(value->charge) || !isfinite(value->sigma) || !isfinite(value->epsilon))
            return status_fail(STATUS_INVALID, "with its offsets, a parameter of %s %d is not finite",
                               list.target_name, table->targets[slot]);
        // An exception's energy is linear in its epsilon, while a particle's is mixed by a root.
        if (table->kind == OFFSET_PARTICLES && value->epsilon < 0)
            return status_fail(STATUS_INVALID,
                               "the global parameters make the epsilon of particle %d negative: %g",
                               table->targets[slot], value->epsilon);
        if (table->kind == OFFSET_PARTICLES && spec->additions.mixing == MIXING_GEOMETRIC)
            TRY(keep_sigma_positive(value, table->targets[slot]));
    }
    return STATUS_OK;
}
