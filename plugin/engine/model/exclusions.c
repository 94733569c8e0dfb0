#include "model/exclusions.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static Status report_duplicate(const ModelSpec *spec, int a, int b) {
    int found[2] = {0}, count = 0;
    for (int i = 0; i < spec->exception_count && count < 2; i++) {
        const int *atoms = spec->exceptions[i].atoms;
        if ((atoms[0] == a && atoms[1] == b) || (atoms[0] == b && atoms[1] == a))
            found[count++] = i;
    }
    return status_fail(STATUS_INVALID,
                       "multiple exceptions (%d and %d) are specified for particles %d and %d", found[0],
                       found[1], a, b);
}

// The table is symmetric, so its transpose is the same table with every row sorted.
static Status fill_sorted(Model *model, int *next, int *unsorted) {
    const ModelSpec *spec = &model->spec;
    const int *starts = model->exclusion_starts;
    memcpy(next, starts, (size_t)spec->particle_count * sizeof *next);
    for (int i = 0; i < spec->exception_count; i++) {
        const int *atoms = spec->exceptions[i].atoms;
        unsorted[next[atoms[0]]++] = atoms[1];
        unsorted[next[atoms[1]]++] = atoms[0];
    }
    memcpy(next, starts, (size_t)spec->particle_count * sizeof *next);
    for (int atom = 0; atom < spec->particle_count; atom++)
        for (int entry = starts[atom]; entry < starts[atom + 1]; entry++) {
            const int partner = unsorted[entry];
            if (next[partner] > starts[partner] && model->exclusions[next[partner] - 1] == atom)
                return report_duplicate(spec, atom, partner);
            model->exclusions[next[partner]++] = atom;
        }
    return STATUS_OK;
}

Status exclusions_build(Model *model) {
    const ModelSpec *spec = &model->spec;
    const size_t entries = 2 * (size_t)spec->exception_count;
    TRY(OWN_ARRAY(&model->owner, model->exclusion_starts, spec->particle_count + 1));
    TRY(OWN_ARRAY(&model->owner, model->exclusions, entries));
    for (int i = 0; i < spec->exception_count; i++)
        for (int end = 0; end < 2; end++)
            model->exclusion_starts[spec->exceptions[i].atoms[end] + 1]++;
    for (int atom = 0; atom < spec->particle_count; atom++)
        model->exclusion_starts[atom + 1] += model->exclusion_starts[atom];

    int *scratch;
    TRY(ALLOCATE(scratch, (size_t)spec->particle_count + entries));
    const Status status = fill_sorted(model, scratch, scratch + spec->particle_count);
    free(scratch);
    return status;
}
