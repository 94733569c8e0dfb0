#include "runtime/domains.h"

#include <math.h>

enum { SLICES = 4096, BISECTIONS = 50 };

#define LEAST_SHARE 0.02 // a smaller one is not worth its boundary, and too small to time

Status domains_initialize(Domains *domains, int count) {
    if (count > DOMAINS_MAX)
        return status_fail(STATUS_LIMIT, "a Context may have %d devices, not %d", DOMAINS_MAX, count);
    *domains = (Domains){.count = count};
    for (int i = 0; i < count; i++)
        domains->shares[i] = 1.0 / count;
    return STATUS_OK;
}

// The shares that the devices could finish in this time, and their sum.
static double shares_within(const Domains *domains, const double *overheads, double time, double *shares) {
    double total = 0;
    for (int i = 0; i < domains->count; i++) {
        shares[i] = fmax(time - overheads[i], 0) / domains->rates[i];
        total += shares[i];
    }
    return total;
}

void domains_balance(Domains *domains, const EngineReport *reports) {
    double overheads[DOMAINS_MAX] = {0}, shares[DOMAINS_MAX] = {0}, early = 0, late = 0;
    for (int i = 0; i < domains->count; i++) {
        const double *stages = reports[i].stage_microseconds;
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            overheads[i] += stage == STAGE_PAIRS ? 0 : stages[stage];
        if (domains->shares[i] > 0 && stages[STAGE_PAIRS] > 0)
            domains->rates[i] = stages[STAGE_PAIRS] / domains->shares[i];
        if (domains->rates[i] == 0)
            return;
        late = fmax(late, overheads[i] + domains->rates[i]);
    }
    for (int round = 0; round < BISECTIONS; round++) {
        const double time = (early + late) / 2;
        *(shares_within(domains, overheads, time, shares) < 1 ? &early : &late) = time;
    }
    double total = 0;
    for (int i = 0; i < domains->count; i++) {
        const double share = (domains->shares[i] + shares[i]) / 2;
        domains->shares[i] = share * domains->count < LEAST_SHARE ? 0 : share;
        total += domains->shares[i];
    }
    for (int i = 0; i < domains->count; i++)
        domains->shares[i] /= total;
}

// Slices across the longest axis of the box, or of the atoms.
typedef struct Slicer {
    double across[3], start;
    bool wraps;
} Slicer;

static Slicer choose_slicer(const float *positions, int atom_count, const Box *box) {
    Slicer slicer = {.wraps = box != NULL};
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = box ? 0 : INFINITY, high = box ? box->vectors[axis][axis] : -INFINITY;
        for (size_t atom = 0; atom < (size_t)atom_count && !box; atom++) {
            low = fmin(low, positions[4 * atom + (size_t)axis]);
            high = fmax(high, positions[4 * atom + (size_t)axis]);
        }
        if (!(high - low > longest))
            continue;
        longest = high - low;
        slicer.start = low / longest;
        for (int k = 0; k < 3; k++)
            slicer.across[k] = box ? box_reciprocal(box).vectors[axis][k] : (k == axis) / longest;
    }
    return slicer;
}

// Any slice will do for a coordinate that is not finite.
static int slice_of(const Slicer *slicer, const float *position) {
    double place = -slicer->start;
    for (int k = 0; k < 3; k++)
        place += position[k] * slicer->across[k];
    return (int)fmin(fmax((slicer->wraps ? place - floor(place) : place) * SLICES, 0), SLICES - 1);
}

void domains_assign(const Domains *domains, const float *positions, int atom_count, const Box *box,
                    int *assigned) {
    const Slicer slicer = choose_slicer(positions, atom_count, box);
    int counts[SLICES] = {0}, owners[SLICES];
    for (int atom = 0; atom < atom_count; atom++) {
        assigned[atom] = slice_of(&slicer, positions + 4 * (size_t)atom);
        counts[assigned[atom]]++;
    }
    double filled = 0, quota = domains->shares[0];
    for (int slice = 0, domain = 0; slice < SLICES; slice++) {
        while (domain + 1 < domains->count && filled + counts[slice] / 2.0 >= quota * atom_count)
            quota += domains->shares[++domain];
        owners[slice] = domain;
        filled += counts[slice];
    }
    for (int atom = 0; atom < atom_count; atom++)
        assigned[atom] = owners[assigned[atom]];
}
