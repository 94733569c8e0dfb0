#include "model/validation/validate_additions.h"

static const char *const MODIFIER_NAMES[] = {
    [MODIFIER_POTENTIAL_SHIFT] = "potential shift",
    [MODIFIER_POTENTIAL_SWITCH] = "potential switch",
    [MODIFIER_CHARMM_FORCE_SWITCH] = "CHARMM force switch",
    [MODIFIER_GROMACS_FORCE_SWITCH] = "GROMACS force switch",
};

static Status validate_lj_cutoff(const ModelSpec *spec) {
    const double lj_cutoff = spec->additions.lj_cutoff;
    if (lj_cutoff == 0)
        return STATUS_OK;
    if (spec->method == METHOD_NO_CUTOFF)
        return status_fail(STATUS_INVALID, "NoCutoff can't have a Lennard-Jones cutoff, but it is %g nm",
                           lj_cutoff);
    if (!(lj_cutoff > 0 && lj_cutoff <= spec->cutoff))
        return status_fail(
            STATUS_INVALID,
            "the Lennard-Jones cutoff must be positive and at most the cutoff of %g nm, not %g", spec->cutoff,
            lj_cutoff);
    if (spec->method == METHOD_LJPME && lj_cutoff < spec->cutoff)
        return status_fail(STATUS_INVALID,
                           "LJPME can't have a Lennard-Jones cutoff (%g nm) shorter than the cutoff (%g nm)",
                           lj_cutoff, spec->cutoff);
    return STATUS_OK;
}

static Status validate_modifier(const ModelSpec *spec) {
    const Modifier modifier = spec->additions.modifier;
    if ((unsigned)modifier > MODIFIER_GROMACS_FORCE_SWITCH)
        return status_fail(STATUS_INVALID, "unknown Lennard-Jones modifier %d", (int)modifier);
    if (modifier == MODIFIER_NONE)
        return STATUS_OK;
    const char *name = MODIFIER_NAMES[modifier];
    if (spec->method == METHOD_NO_CUTOFF)
        return status_fail(STATUS_INVALID, "the %s needs a cutoff, but the method is NoCutoff", name);
    if (modifier == MODIFIER_POTENTIAL_SWITCH)
        return STATUS_OK;
    if (spec->use_switch)
        return status_fail(
            STATUS_INVALID,
            "the %s conflicts with the switching function: call setUseSwitchingFunction(false)", name);
    if (spec->method == METHOD_LJPME && modifier_is_switch(modifier))
        return status_fail(STATUS_INVALID, "LJPME can't be used with the %s", name);
    if (modifier == MODIFIER_CHARMM_FORCE_SWITCH && spec->switch_distance == 0)
        return status_fail(STATUS_INVALID, "the %s needs a switching distance above 0", name);
    return STATUS_OK;
}

static Status validate_switch_distance(const ModelSpec *spec) {
    if (spec->method == METHOD_NO_CUTOFF ||
        !(spec->use_switch || modifier_is_switch(spec->additions.modifier)))
        return STATUS_OK;
    const bool has_own_cutoff = spec->additions.lj_cutoff > 0;
    const double end = has_own_cutoff ? spec->additions.lj_cutoff : spec->cutoff;
    if (!(spec->switch_distance >= 0 && spec->switch_distance < end))
        return status_fail(STATUS_INVALID,
                           "the switching distance must be at least 0 and below the %s of %g nm, not %g",
                           has_own_cutoff ? "Lennard-Jones cutoff" : "cutoff", end, spec->switch_distance);
    return STATUS_OK;
}

static Status validate_coulomb(const ModelSpec *spec) {
    const double dielectric = spec->additions.relative_dielectric;
    if (dielectric != 0 &&
        !(dielectric > 0 && isfinite(dielectric) && isfinite(COULOMB_CONSTANT / dielectric)))
        return status_fail(STATUS_INVALID, "the relative dielectric must be positive and finite, not %g",
                           dielectric);
    if (spec->additions.full_reaction_field &&
        (spec->method == METHOD_NO_CUTOFF || method_is_ewald_sum(spec->method)))
        return status_fail(STATUS_INVALID,
                           "the full reaction field needs the method CutoffNonPeriodic or CutoffPeriodic");
    return STATUS_OK;
}

Status validate_added_settings(const ModelSpec *spec) {
    if ((unsigned)spec->additions.mixing > MIXING_TABLE)
        return status_fail(STATUS_INVALID, "unknown mixing rule %d", (int)spec->additions.mixing);
    TRY(validate_lj_cutoff(spec));
    TRY(validate_modifier(spec));
    TRY(validate_switch_distance(spec));
    return validate_coulomb(spec);
}

static Status validate_entry(const char *name, int a, int b, double value, double mirrored) {
    if (!isfinite(value) || !isfinite(mirrored))
        return status_fail(STATUS_INVALID, "the %s of types %d and %d is not finite", name, a, b);
    if (value != mirrored)
        return status_fail(STATUS_INVALID,
                           "the pair table is not symmetric: the %s of types %d and %d is %.17g one way and "
                           "%.17g the other",
                           name, a, b, value, mirrored);
    return STATUS_OK;
}

static Status validate_entries(const PairCoefficients *table, int count) {
    for (int a = 0; a < count; a++)
        for (int b = a; b < count; b++) {
            const PairCoefficients *entry = &table[a * count + b], *mirrored = &table[b * count + a];
            TRY(validate_entry("C12", a, b, entry->c12, mirrored->c12));
            TRY(validate_entry("C6", a, b, entry->c6, mirrored->c6));
            TRY(validate_entry("C4", a, b, entry->c4, mirrored->c4));
        }
    return STATUS_OK;
}

static Status validate_typed_particles(const ModelSpec *spec) {
    const PairAdditions *additions = &spec->additions;
    if (spec->particle_count > 0 && !additions->types)
        return status_fail(STATUS_INVALID, "the array of particle types is missing");
    for (int i = 0; i < spec->particle_count; i++)
        if (additions->types[i] < 0 || additions->types[i] >= additions->type_count)
            return status_fail(STATUS_INVALID, "particle %d has the type %d, but the pair table has %d types",
                               i, additions->types[i], additions->type_count);
    return STATUS_OK;
}

Status validate_table_offsets(const ModelSpec *spec) {
    for (int i = 0; spec->additions.mixing == MIXING_TABLE && i < spec->particle_offset_count; i++)
        if (spec->particle_offsets[i].scale.sigma != 0 || spec->particle_offsets[i].scale.epsilon != 0)
            return status_fail(
                STATUS_INVALID,
                "particle offset %d changes a sigma or an epsilon, which a pair table does not use", i);
    return STATUS_OK;
}

Status validate_table(const ModelSpec *spec) {
    const PairAdditions *additions = &spec->additions;
    if (additions->mixing != MIXING_TABLE)
        return additions->type_count == 0
                   ? STATUS_OK
                   : status_fail(STATUS_INVALID,
                                 "the force has a pair table, but its mixing rule does not use one");
    if (additions->type_count > MODEL_MAX_TYPES)
        return status_fail(STATUS_LIMIT, "the pair table has %d types; the limit is %d",
                           additions->type_count, MODEL_MAX_TYPES);
    if (additions->type_count < 1 || !additions->table)
        return status_fail(STATUS_INVALID, "the mixing rule needs a pair table, but it is missing");
    TRY(validate_entries(additions->table, additions->type_count));
    return validate_typed_particles(spec);
}

Status validate_kept(const char *what, bool is_same) {
    return is_same ? STATUS_OK
                   : status_fail(STATUS_INVALID, "updateParametersInContext: the %s has changed", what);
}

Status validate_same_additions(const PairAdditions *current, const PairAdditions *next) {
    TRY(validate_kept("mixing rule", current->mixing == next->mixing));
    TRY(validate_kept("number of types", current->type_count == next->type_count));
    TRY(validate_kept("Lennard-Jones modifier", current->modifier == next->modifier));
    TRY(validate_kept("Lennard-Jones cutoff", current->lj_cutoff == next->lj_cutoff));
    TRY(validate_kept("relative dielectric", current->relative_dielectric == next->relative_dielectric));
    return validate_kept("use of the full reaction field",
                         current->full_reaction_field == next->full_reaction_field);
}
