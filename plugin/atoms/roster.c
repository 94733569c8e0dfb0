#include "atoms/roster.h"

#include "base/memory.h"
#include "model/alchemy/perturbation.h"

#include <stdlib.h>

#define FAINTEST_LJ 1e-30

Status roster_initialize(Roster *roster, Atoms *atoms) {
    const ModelSpec *spec = &atoms->target->model->spec;
    roster->atoms = atoms;
    TRY(ALLOCATE(roster->places, atoms->count));
    TRY(ALLOCATE(roster->is_lj_filed, atoms->count));
    TRY(ALLOCATE(roster->type_has_lj, spec->additions.type_count));
    for (int particle = 0; particle < atoms->count; particle++)
        roster->places[particle] = particle;
    for (int i = 0; i < spec->particle_offset_count; i++)
        roster->is_lj_filed[spec->particle_offsets[i].target] |= spec->particle_offsets[i].scale.epsilon != 0;
    roster_take_table(roster);
    return STATUS_OK;
}

void roster_release(Roster *roster) {
    free(roster->places);
    free(roster->is_lj_filed);
    free(roster->type_has_lj);
    *roster = (Roster){0};
}

void roster_set_order(Roster *roster, const int *order) {
    for (int atom = 0; atom < roster->atoms->count; atom++)
        roster->places[order[atom]] = atom;
}

void roster_take_table(Roster *roster) {
    const PairAdditions *additions = &roster->atoms->target->model->spec.additions;
    const PairCoefficients *pair = additions->table;
    for (int type = 0; type < additions->type_count; type++) {
        roster->type_has_lj[type] = false;
        for (int other = 0; other < additions->type_count; other++, pair++)
            roster->type_has_lj[type] |= pair->c12 != 0 || pair->c6 != 0 || pair->c4 != 0;
    }
}

static void raise_bound(double *bound, double value) {
    while (*bound < fabs(value))
        *bound *= 2;
}

// As root_c6 and is_lj_filed in prelude.cl read them. Too small an LJ term for a float counts as none.
static void store_lj(Roster *roster, int particle, double stored[2], bool *gained_lj) {
    const Model *model = roster->atoms->target->model;
    const PairAdditions *additions = &model->spec.additions;
    const bool has_table = additions->mixing == MIXING_TABLE;
    if (model_is_soft(model, particle)) {
        stored[0] = additions->type_count; // the type with no pairs
        return;
    }
    const Site site = model_site(model, particle, &model->particles[particle]);
    const bool has_lj =
        has_table ? roster->type_has_lj[additions->types[particle]] : site.depth[0] >= FAINTEST_LJ;
    *gained_lj |= has_lj && !roster->is_lj_filed[particle];
    roster->is_lj_filed[particle] |= has_lj;
    const double mark = roster->is_lj_filed[particle] ? FAINTEST_LJ : 0;
    stored[0] = has_table || has_lj ? site.width[0] : mark;
    if (has_lj || has_table)
        stored[1] = has_table ? fmax(model_dispersion_source(model, particle), mark) : site.depth[0];
}

Status roster_write(Roster *roster, int particle, bool *gained_lj) {
    Atoms *atoms = roster->atoms;
    const Model *model = atoms->target->model;
    double row[4] = {model->particles[particle].charge, 0, 0, model_dispersion_source(model, particle)};
    store_lj(roster, particle, row + 1, gained_lj);
    raise_bound(&atoms->charge_bound, row[0]);
    if (model->spec.method == METHOD_LJPME)
        raise_bound(&atoms->root_c6_bound, row[3]);
    return patcher_write(&atoms->patcher, PATCH_PARAMETERS, roster->places[particle], row);
}

Status roster_write_host_charge(const Roster *roster, int particle) {
    const double row[4] = {roster->atoms->target->model->particles[particle].charge};
    return patcher_write(&roster->atoms->patcher, PATCH_HOST_CHARGES, roster->places[particle], row);
}
