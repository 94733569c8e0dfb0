#include "model/model.h"

#include "base/memory.h"
#include "model/cache.h"
#include "model/ewald/mesh_size.h"
#include "model/ewald/prolate_choice.h"
#include "model/ewald/stock_choice.h"
#include "model/exclusions.h"
#include "model/validation/validate.h"

#include <stdlib.h>

static void clear_ignored_options(ModelSpec *spec) {
    const bool periodic = method_is_periodic(spec->method), dispersion_mesh = spec->method == METHOD_LJPME;
    spec->use_switch &= spec->method != METHOD_NO_CUTOFF && (!dispersion_mesh || spec->ljpme_uses_switch);
    spec->use_dispersion_correction &= periodic && !dispersion_mesh;
    spec->periodic_exceptions &= periodic;
}

static bool wants_prolate(const ModelSpec *spec) {
    if (spec->mesh_method != MESH_AUTO)
        return spec->mesh_method == MESH_PROLATE;
    return !spec->split_is_visible && spec->coulomb_request.alpha == 0 && prolate_is_validated(spec);
}

static Status plan_meshes(Model *model) {
    const ModelSpec *spec = &model->spec;
    MeshPlan *plan = &model->coulomb;
    TRY(stock_mesh(spec, SPLIT_GAUSSIAN, plan));
    model->stock_coulomb = (MeshRequest){plan->split.alpha, {plan->size[0], plan->size[1], plan->size[2]}};
    if (wants_prolate(spec))
        TRY(prolate_choose(spec, plan, &model->cache->prolate_spacing));
    TRY(mesh_size_check(plan->size));
    if (spec->method != METHOD_LJPME)
        return STATUS_OK;
    TRY(stock_mesh(spec, SPLIT_DISPERSION, &model->dispersion));
    model->cache->dispersion_self = split_potential(&model->dispersion.split, 0);
    return mesh_size_check(model->dispersion.size);
}

static Status plan_ewald_sum(Model *model) {
    const ModelSpec *spec = &model->spec;
    if (spec->method == METHOD_EWALD) {
        model->coulomb.split = (Split){.kind = SPLIT_GAUSSIAN,
                                       .cutoff = spec->cutoff,
                                       .alpha = stock_alpha(spec->cutoff, spec->tolerance)};
        model->stock_coulomb.alpha = model->coulomb.split.alpha;
        TRY(stock_ewald_limits(spec, model->ewald_limits));
    } else {
        TRY(plan_meshes(model));
    }
    model->cache->coulomb_self = split_potential(&model->coulomb.split, 0);
    model->cache->rest_integral = split_rest_integral(&model->coulomb.split);
    return STATUS_OK;
}

static void plan_reaction_field(Model *model, double relative_dielectric) {
    const double solvent = model->spec.solvent_dielectric, cutoff = model->spec.cutoff;
    const double strength =
        isinf(solvent) ? 0.5 : (solvent - relative_dielectric) / (2 * solvent + relative_dielectric);
    model->reaction_field_k = strength / (cutoff * cutoff * cutoff);
    model->reaction_field_c = (1 + strength) / cutoff;
}

static void plan_lennard_jones(Model *model) {
    const ModelSpec *spec = &model->spec;
    model->modifier = spec->use_switch ? MODIFIER_POTENTIAL_SWITCH : spec->additions.modifier;
    if (spec->method == METHOD_LJPME && model->modifier == MODIFIER_POTENTIAL_SHIFT)
        model->modifier = MODIFIER_NONE; // LJPME has a shift of its own
    model->lj_cutoff = spec->additions.lj_cutoff > 0 ? spec->additions.lj_cutoff : spec->cutoff;
    model->power12 = modified_power(model->modifier, 12, spec->switch_distance, model->lj_cutoff);
    model->power6 = modified_power(model->modifier, 6, spec->switch_distance, model->lj_cutoff);
    model->power4 = modified_power(model->modifier, 4, spec->switch_distance, model->lj_cutoff);
    model->has_c4 = additions_have_c4(&spec->additions);
}

static Status build(Model *model) {
    TRY(OWN_ARRAY(&model->owner, model->cache, 1));
    clear_ignored_options(&model->spec);
    plan_lennard_jones(model);
    const double given = model->spec.additions.relative_dielectric,
                 relative_dielectric = given > 0 ? given : 1;
    model->coulomb_constant = COULOMB_CONSTANT / relative_dielectric;
    if (method_is_ewald_sum(model->spec.method))
        TRY(plan_ewald_sum(model));
    else if (model->spec.method != METHOD_NO_CUTOFF)
        plan_reaction_field(model, relative_dielectric);
    TRY(exclusions_build(model));
    return parameters_create(model);
}

Status model_create(const ModelSpec *spec, Model **model) {
    *model = NULL;
    TRY(validate_spec(spec));
    Model *made;
    TRY(ALLOCATE(made, 1));
    made->spec = *spec;
    const Status status = build(made);
    if (status == STATUS_OK)
        *model = made;
    else
        model_destroy(made);
    return status;
}

void model_destroy(Model *model) {
    if (!model)
        return;
    owner_release(&model->owner);
    free(model);
}

Status model_set_box(Model *model, const Box *box, bool *mesh_changed) {
    *mesh_changed = false;
    if (!method_is_periodic(model->spec.method))
        return STATUS_OK;
    TRY(validate_box(&model->spec, box));
    if (model->coulomb.split.kind != SPLIT_PROLATE)
        return STATUS_OK;
    return prolate_follow_box(box, model->cache->prolate_spacing, &model->coulomb, mesh_changed);
}

bool model_has_terms(const Model *model, const Request *request) {
    return request->direct || model_source_kinds(model, request) > 0 || model_has_soft_terms(model, request);
}
