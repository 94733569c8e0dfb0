#include "model/validation/validate.h"

#include "model/validation/validate_additions.h"
#include "model/validation/validate_alchemy.h"

static Status validate_count(const char *what, int count, int limit, const void *array) {
    if (count > limit)
        return status_fail(STATUS_LIMIT, "the force has %d %s; the limit is %d", count, what, limit);
    if (count < 0)
        return status_fail(STATUS_INVALID, "the number of %s is negative: %d", what, count);
    if (count > 0 && !array)
        return status_fail(STATUS_INVALID, "the array of %s is missing", what);
    return STATUS_OK;
}

static Status validate_counts(const ModelSpec *spec) {
    TRY(validate_count("particles", spec->particle_count, MODEL_MAX_PARTICLES, spec->particles));
    TRY(validate_count("exceptions", spec->exception_count, MODEL_MAX_EXCEPTIONS, spec->exceptions));
    TRY(validate_count("global parameters", spec->global_count, MODEL_MAX_EXCEPTIONS, spec->global_defaults));
    TRY(validate_count("particle offsets", spec->particle_offset_count, MODEL_MAX_EXCEPTIONS,
                       spec->particle_offsets));
    return validate_count("exception offsets", spec->exception_offset_count, MODEL_MAX_EXCEPTIONS,
                          spec->exception_offsets);
}

static Status validate_cutoff(const ModelSpec *spec) {
    if (!(spec->cutoff > 0 && isfinite(spec->cutoff)))
        return status_fail(STATUS_INVALID, "the cutoff distance must be positive and finite, not %g",
                           spec->cutoff);
    if (!method_is_ewald_sum(spec->method) && !(spec->solvent_dielectric >= 0))
        return status_fail(STATUS_INVALID, "the reaction field dielectric must be at least 0, not %g",
                           spec->solvent_dielectric);
    return STATUS_OK;
}

static Status validate_tolerance(double tolerance) {
    if (!(tolerance > 0 && tolerance < 0.5))
        return status_fail(STATUS_INVALID, "the Ewald error tolerance must lie between 0 and 0.5, not %g",
                           tolerance);
    return STATUS_OK;
}

static Status validate_request(const char *name, const MeshRequest *request, double tolerance) {
    if (request->alpha == 0)
        return validate_tolerance(tolerance);
    if (!(request->alpha > 0 && isfinite(request->alpha)))
        return status_fail(STATUS_INVALID, "the %s alpha must be finite and not negative, not %g", name,
                           request->alpha);
    for (int axis = 0; axis < 3; axis++)
        if (request->size[axis] < MODEL_MIN_MESH_EDGE)
            return status_fail(STATUS_INVALID,
                               "the %s mesh needs at least %d points along box vector %d, not %d", name,
                               MODEL_MIN_MESH_EDGE, axis, request->size[axis]);
    return STATUS_OK;
}

static Status validate_ewald_sum(const ModelSpec *spec) {
    if (spec->method == METHOD_EWALD)
        return validate_tolerance(spec->tolerance);
    TRY(validate_request("PME", &spec->coulomb_request, spec->tolerance));
    if (spec->method == METHOD_LJPME)
        TRY(validate_request("LJPME", &spec->dispersion_request, spec->tolerance));
    if (spec->mesh_method == MESH_PROLATE && spec->coulomb_request.alpha != 0)
        return status_fail(
            STATUS_INVALID,
            "the Prolate mesh method can't use explicit PME parameters, whose alpha describes a "
            "Gaussian split: set alpha to 0, or choose Auto or BSpline");
    return STATUS_OK;
}

Status validate_box(const ModelSpec *spec, const Box *box) {
    TRY(box_check(box, spec->cutoff));
    if (spec->method == METHOD_EWALD &&
        (box->vectors[1][0] != 0 || box->vectors[2][0] != 0 || box->vectors[2][1] != 0))
        return status_fail(STATUS_INVALID,
                           "Ewald needs a rectangular box, and this one is triclinic: use PME");
    return STATUS_OK;
}

static Status validate_default_box(const ModelSpec *spec) {
    for (int axis = 0; axis < 3; axis++)
        if (spec->cutoff > 0.5 * spec->default_box.vectors[axis][axis])
            return status_fail(
                STATUS_INVALID,
                "the cutoff of %g nm is greater than half the periodic box size, which is %g nm "
                "along %c",
                spec->cutoff, spec->default_box.vectors[axis][axis], "xyz"[axis]);
    return validate_box(spec, &spec->default_box);
}

static Status validate_settings(const ModelSpec *spec) {
    if ((unsigned)spec->method > METHOD_LJPME)
        return status_fail(STATUS_INVALID, "unknown nonbonded method %d", (int)spec->method);
    if ((unsigned)spec->mesh_method > MESH_PROLATE)
        return status_fail(STATUS_INVALID, "unknown mesh method %d", (int)spec->mesh_method);
    if (spec->method != METHOD_NO_CUTOFF)
        TRY(validate_cutoff(spec));
    TRY(validate_added_settings(spec));
    if (method_is_periodic(spec->method))
        TRY(validate_default_box(spec));
    return method_is_ewald_sum(spec->method) ? validate_ewald_sum(spec) : STATUS_OK;
}

static Status validate_finite(const char *what, int index, const Parameters *p) {
    const char *name = NULL;
    if (!isfinite(p->charge))
        name = "charge";
    else if (!isfinite(p->sigma))
        name = "sigma";
    else if (!isfinite(p->epsilon))
        name = "epsilon";
    return name ? status_fail(STATUS_INVALID, "the %s of %s %d is not finite", name, what, index) : STATUS_OK;
}

static Status validate_parameters(const char *what, int index, const Parameters *p) {
    TRY(validate_finite(what, index, p));
    if (p->sigma < 0)
        return status_fail(STATUS_INVALID, "the sigma of %s %d is negative: %g", what, index, p->sigma);
    if (p->epsilon < 0)
        return status_fail(STATUS_INVALID, "the epsilon of %s %d is negative: %g", what, index, p->epsilon);
    return STATUS_OK;
}

static Status validate_exception(const Exception *exception, int index, int particle_count) {
    for (int end = 0; end < 2; end++)
        if (exception->atoms[end] < 0 || exception->atoms[end] >= particle_count)
            return status_fail(STATUS_INVALID,
                               "exception %d has the particle index %d, but there are %d particles", index,
                               exception->atoms[end], particle_count);
    if (exception->atoms[0] == exception->atoms[1])
        return status_fail(STATUS_INVALID, "exception %d pairs particle %d with itself", index,
                           exception->atoms[0]);
    return STATUS_OK;
}

static Status validate_offsets(const char *what, const Offset *offsets, int count, int target_count,
                               int global_count) {
    for (int i = 0; i < count; i++) {
        if (offsets[i].target < 0 || offsets[i].target >= target_count)
            return status_fail(STATUS_INVALID, "%s %d has the target index %d, but there are only %d", what,
                               i, offsets[i].target, target_count);
        if (offsets[i].global < 0 || offsets[i].global >= global_count)
            return status_fail(STATUS_INVALID, "%s %d uses global parameter %d, but there are only %d", what,
                               i, offsets[i].global, global_count);
    }
    return STATUS_OK;
}

Status validate_globals(const ModelSpec *spec, const double *values) {
    for (int i = 0; i < spec->global_count && !spec->takes_any_value; i++)
        if (!isfinite(values[i]))
            return status_fail(STATUS_INVALID, "global parameter %d is not finite", i);
    return STATUS_OK;
}

static Status validate_values(const ModelSpec *spec, const UpdateScope *scope) {
    for (int i = 0; i < scope->particles.count; i++) {
        const int index = index_at(scope->particles, i);
        TRY(validate_parameters("particle", index, &spec->particles[index]));
    }
    for (int i = 0; i < scope->exceptions.count; i++) {
        const int index = index_at(scope->exceptions, i);
        TRY(validate_parameters("exception", index, &spec->exceptions[index].parameters));
    }
    for (int i = 0; i < spec->particle_offset_count; i++)
        TRY(validate_finite("particle offset", i, &spec->particle_offsets[i].scale));
    for (int i = 0; i < spec->exception_offset_count; i++)
        TRY(validate_finite("exception offset", i, &spec->exception_offsets[i].scale));
    return validate_globals(spec, spec->global_defaults);
}

static Status validate_arrays(const ModelSpec *spec, const UpdateScope *scope) {
    if (!spec->takes_any_value)
        TRY(validate_values(spec, scope));
    TRY(validate_offsets("particle offset", spec->particle_offsets, spec->particle_offset_count,
                         spec->particle_count, spec->global_count));
    TRY(validate_offsets("exception offset", spec->exception_offsets, spec->exception_offset_count,
                         spec->exception_count, spec->global_count));
    if (scope->additions) {
        TRY(validate_table(spec));
        TRY(validate_alchemy(spec));
    }
    TRY(validate_table_offsets(spec));
    return validate_end_state_offsets(spec);
}

Status validate_spec(const ModelSpec *spec) {
    TRY(validate_counts(spec));
    TRY(validate_settings(spec));
    for (int i = 0; i < spec->exception_count; i++)
        TRY(validate_exception(&spec->exceptions[i], i, spec->particle_count));
    const UpdateScope everything = whole_scope(spec);
    return validate_arrays(spec, &everything);
}

static Status validate_same_count(const char *what, int current, int next) {
    if (current != next)
        return status_fail(STATUS_INVALID,
                           "updateParametersInContext: the number of %s has changed from %d to %d", what,
                           current, next);
    return STATUS_OK;
}

static Status validate_same_offsets(const char *what, const Offset *current, const Offset *next, int count) {
    for (int i = 0; i < count; i++)
        if (current[i].global != next[i].global || current[i].target != next[i].target)
            return status_fail(STATUS_INVALID,
                               "updateParametersInContext: the parameter or the target of %s %d has changed",
                               what, i);
    return STATUS_OK;
}

Status validate_update(const ModelSpec *current, const ModelSpec *next, const UpdateScope *scope) {
    TRY(validate_counts(next));
    TRY(validate_same_count("particles", current->particle_count, next->particle_count));
    TRY(validate_same_count("exceptions", current->exception_count, next->exception_count));
    TRY(validate_same_count("particle offsets", current->particle_offset_count, next->particle_offset_count));
    TRY(validate_same_count("exception offsets", current->exception_offset_count,
                            next->exception_offset_count));
    if (next->global_count < current->global_count) // no offset can use an added one
        return validate_same_count("global parameters", current->global_count, next->global_count);
    TRY(validate_same_additions(&current->additions, &next->additions));
    if (scope->additions)
        TRY(validate_same_alchemy(current, next));
    TRY(validate_arrays(next, scope));
    for (int place = 0; place < scope->exceptions.count; place++) {
        const int i = index_at(scope->exceptions, place);
        if (current->takes_any_value && exception_is_zero(&current->exceptions[i].parameters) &&
            exception_is_zero(&next->exceptions[i].parameters))
            continue;
        const int *was = current->exceptions[i].atoms, *is = next->exceptions[i].atoms;
        if (!(was[0] == is[0] && was[1] == is[1]) && !(was[0] == is[1] && was[1] == is[0]))
            return status_fail(STATUS_INVALID,
                               "updateParametersInContext: the particles of exception %d have changed", i);
    }
    TRY(validate_same_offsets("particle offset", current->particle_offsets, next->particle_offsets,
                              next->particle_offset_count));
    return validate_same_offsets("exception offset", current->exception_offsets, next->exception_offsets,
                                 next->exception_offset_count);
}
