#include "nonbonded/direct/potential.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { COULOMB_ENTRIES = 2048 };

// The soft and the displaced particles have one more type, without any pairs.
static int type_count(const Model *model) {
    const int count = model->spec.additions.type_count;
    return count + (count > 0);
}

// C12 and C6 of each pair of types, and then its C4.
Status potential_upload_lj_table(Potential *potential) {
    const PairAdditions *additions = &potential->particles->model->spec.additions;
    const size_t types = (size_t)type_count(potential->particles->model), count = types * types;
    const size_t given = (size_t)additions->type_count;
    if (count == 0)
        return STATUS_OK;
    double(*rows)[2] = NULL;
    TRY(ALLOCATE(rows, 2 * count));
    for (size_t i = 0; i < given * given; i++) {
        const size_t place = i / given * types + i % given;
        rows[place][0] = additions->table[i].c12;
        rows[place][1] = additions->table[i].c6;
        rows[count + place][0] = additions->table[i].c4;
    }
    const Status status = own_table(potential->particles->owner, &potential->particles->runtime->config, 2,
                                    2 * count, *rows, &potential->lj_table);
    free(rows);
    return status;
}

// A line for each step in r^2, which is level with the function on average.
static Status create_coulomb_table(Potential *potential) {
    const Split *split = &potential->particles->model->coulomb.split;
    double(*rows)[2] = NULL;
    TRY(ALLOCATE(rows, 2 * COULOMB_ENTRIES));
    for (int i = 0; i < 2 * COULOMB_ENTRIES; i++) {
        double values[3];
        for (int k = 0; k < 3; k++) {
            const double r = split->cutoff * sqrt((i % COULOMB_ENTRIES + k / 2.0) / (COULOMB_ENTRIES - 1));
            values[k] = i < COULOMB_ENTRIES ? split_force(split, r) : split_potential(split, r);
        }
        rows[i][0] = values[0] + (2 * values[1] - values[0] - values[2]) / 3;
        rows[i][1] = values[2] - values[0];
    }
    const Status status = own_table(potential->particles->owner, &potential->particles->runtime->config, 2,
                                    2 * (size_t)COULOMB_ENTRIES, *rows, &potential->coulomb_table);
    free(rows);
    return status;
}

Status potential_initialize(Potential *potential, const Particles *particles, double cutoff) {
    const ModelSpec *spec = &particles->model->spec;
    *potential = (Potential){.particles = particles, .cutoff = cutoff};
    if (particles->runtime->config.tuning.coulomb_table && method_is_ewald_sum(spec->method))
        TRY(create_coulomb_table(potential));
    return potential_upload_lj_table(potential);
}

// For force_switched in lennard_jones.cl.
static void define_force_switch(ProgramText *text, const ModifiedPower *term) {
    const bool is_charmm = term->modifier == MODIFIER_CHARMM_FORCE_SWITCH;
    const double constants[] = {is_charmm ? term->scale : term->cubic,
                                is_charmm ? term->root_at_cutoff : term->quartic, term->shift};
    const char *const parts[] = {"A", "B", "SHIFT"};
    for (int i = 0; i < 3; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "FORCE_SWITCH_%s%d", parts[i], term->power);
        define_real(text, name, constants[i]);
    }
}

static void define_lennard_jones(const Potential *potential, ProgramText *text) {
    const Model *model = potential->particles->model;
    const Modifier modifier = model->modifier;
    define_real(text, "LJ_CUTOFF",
                model->spec.method == METHOD_NO_CUTOFF ? potential->cutoff
                                                       : fmin(model->lj_cutoff, potential->cutoff));
    define_int(text, "TYPE_COUNT", type_count(model));
    define_int(text, "HAS_C4", model->has_c4);
    define_int(text, "SHIFTS_LJ", modifier == MODIFIER_POTENTIAL_SHIFT || model->spec.method == METHOD_LJPME);
    define_int(text, "CHARMM_SWITCH", modifier == MODIFIER_CHARMM_FORCE_SWITCH);
    if (modifier_is_switch(modifier))
        define_real(text, "SWITCH_DISTANCE", model->spec.switch_distance);
    if (modifier >= MODIFIER_CHARMM_FORCE_SWITCH) {
        define_force_switch(text, &model->power12);
        define_force_switch(text, &model->power6);
        define_force_switch(text, &model->power4);
    }
}

static void define_centred(ProgramText *text, const char *name, const Polynomial *polynomial) {
    char centre[64];
    (void)snprintf(centre, sizeof centre, "%s_CENTRE", name);
    define_real(text, centre, polynomial->centre);
    define_polynomial(text, name, polynomial->coefficients, polynomial->terms);
}

static void define_fit(ProgramText *text, const Model *model, const Split *split, const char *potential_name,
                       const char *force_name) {
    Polynomial potential, force;
    if (!split_fit(split, model->spec.tolerance, text->config->precision == PRECISION_DOUBLE, &potential,
                   &force))
        return; // the kernels have the closed form
    define_centred(text, potential_name, &potential);
    define_centred(text, force_name, &force);
}

void potential_define(const Potential *potential, ProgramText *text) {
    const Model *model = potential->particles->model;
    const double cutoff = potential->cutoff;
    const ModelSpec *spec = &model->spec;
    const bool is_ewald_sum = method_is_ewald_sum(spec->method), is_ljpme = spec->method == METHOD_LJPME;
    particles_define(potential->particles, text);
    // Lost in rounding, but keeps finite the zero terms of a soft particle that is right on another.
    const double least_r2 = text->config->precision == PRECISION_DOUBLE ? 1e-40 : 1e-12;
    define_real(text, "LEAST_R2", model->perturbation.soft_count > 0 ? least_r2 : 0);
    define_int(text, "EWALD_SUM", is_ewald_sum);
    define_int(text, "LJPME", is_ljpme);
    define_int(text, "PROLATE", is_ewald_sum && model->coulomb.split.kind == SPLIT_PROLATE);
    define_int(text, "PERIODIC_EXCEPTIONS", spec->periodic_exceptions && method_is_periodic(spec->method));
    define_real(text, "REACTION_FIELD_K", model->reaction_field_k);
    define_real(text, "REACTION_FIELD_C", model->reaction_field_c);
    define_real(text, "COULOMB_ALPHA", model->coulomb.split.alpha);
    define_real(text, "DISPERSION_ALPHA", model->dispersion.split.alpha);
    define_int(text, "FULL_REACTION_FIELD", spec->additions.full_reaction_field);
    define_int(text, "COULOMB_TABLE", (int)potential->coulomb_table.storage.size / 2);
    define_lennard_jones(potential, text);
    if (is_ewald_sum)
        define_fit(text, model, &model->coulomb.split, "COULOMB_POTENTIAL", "COULOMB_FORCE");
    if (is_ljpme) {
        define_fit(text, model, &model->dispersion.split, "DISPERSION_POTENTIAL", "DISPERSION_FORCE");
        define_real(text, "DISPERSION_AT_CUTOFF", split_potential(&model->dispersion.split, cutoff));
    }
}
