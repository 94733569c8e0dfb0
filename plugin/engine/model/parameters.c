#include "model/parameters.h"

#include "model/alchemy/lambda_derivatives.h"
#include "model/cache.h"
#include "model/validation/validate.h"

static void store(Parameters *array, int index, const Parameters *value, IndexSet *changed) {
    if (parameters_are_equal(&array[index], value))
        return;
    array[index] = *value;
    index_set_add(changed, index);
}

static Status evaluate_offsets(ModelCache *cache, const ModelSpec *spec, const double *globals) {
    TRY(offsets_evaluate(&cache->particle_table, spec, globals));
    return offsets_evaluate(&cache->exception_table, spec, globals);
}

static Status evaluate_cores(ModelCache *cache, const Alchemy *alchemy, const double *globals) {
    for (int i = 0; i < alchemy->coupling_count; i++)
        TRY(soft_core_evaluate(&alchemy->couplings[i], i, globals, &cache->next_cores[i]));
    return STATUS_OK;
}

static bool same_core(const SoftCore *a, const SoftCore *b) {
    return a->kind == b->kind && a->scale == b->scale && a->softness == b->softness && a->power == b->power &&
           a->mix == b->mix && a->scale_slope == b->scale_slope && a->softness_slope == b->softness_slope;
}

static void store_targets(const OffsetTable *table, Parameters *array, IndexSet *changed) {
    for (int slot = 0; slot < table->count; slot++)
        store(array, table->targets[slot], &table->values[slot], changed);
}

static void store_offsets(Model *model) {
    ModelCache *cache = model->cache;
    store_targets(&cache->particle_table, model->particles, &model->change.particles);
    store_targets(&cache->exception_table, model->exceptions, &model->change.exceptions);
    derivatives_refresh(model);
}

static void store_cores(Model *model) {
    ModelCache *cache = model->cache;
    for (int i = 0; i < model->spec.alchemy.coupling_count; i++) {
        if (!same_core(&model->perturbation.cores[1 + i], &cache->next_cores[i]))
            soft_correction_forget(&cache->totals.soft, 1 + i);
        model->perturbation.cores[1 + i] = cache->next_cores[i];
    }
    model->change.perturbation = true;
}

static void forget_change(Model *model) {
    index_set_clear(&model->change.particles);
    index_set_clear(&model->change.exceptions);
    model->change.table = model->change.perturbation = false;
}

Status model_set_globals(Model *model, const double *values) {
    const int count = model->spec.global_count;
    forget_change(model);
    bool any_moves = false, offsets_move = false;
    for (int i = 0; i < count; i++) {
        any_moves |= values[i] != model->globals[i];
        offsets_move |= values[i] != model->globals[i] && model->cache->has_offsets[i];
    }
    if (!any_moves)
        return STATUS_OK;
    TRY(validate_globals(&model->spec, values));
    if (offsets_move)
        TRY(evaluate_offsets(model->cache, &model->spec, values));
    TRY(evaluate_cores(model->cache, &model->spec.alchemy, values));
    copy_elements(model->globals, values, count, sizeof(double));
    store_cores(model);
    if (offsets_move) {
        store_offsets(model);
        totals_take_offsets(&model->cache->totals, model);
    }
    return STATUS_OK;
}

// Returns whether a type or an entry changed.
static bool store_table(Model *model, const PairAdditions *additions) {
    SpecCopy *copy = &model->cache->copy;
    ModelChange *change = &model->change;
    bool has_new_type = false;
    for (int i = 0; i < model->spec.particle_count; i++) {
        const int type = additions->types[i], diagonal = type * (additions->type_count + 1);
        if (type == copy->types[i] && additions->table[diagonal].c6 == copy->table[diagonal].c6)
            continue;
        copy->types[i] = type;
        index_set_add(&change->particles, i);
        has_new_type = true;
    }
    for (int i = 0; i < additions->type_count * additions->type_count; i++) {
        const PairCoefficients was = copy->table[i], is = additions->table[i];
        change->table |= was.c12 != is.c12 || was.c6 != is.c6 || was.c4 != is.c4;
        copy->table[i] = is;
    }
    return has_new_type || change->table;
}

static void store_end_states(EndState *own, const EndState *given, int count, IndexSet *changed) {
    for (int i = 0; i < count; i++) {
        if (own[i].sigma != given[i].sigma || own[i].epsilon != given[i].epsilon)
            index_set_add(changed, own[i].target);
        own[i] = given[i];
    }
}

static void store_alchemy(Model *model, const Alchemy *alchemy) {
    SpecCopy *copy = &model->cache->copy;
    copy_elements(copy->couplings, alchemy->couplings, alchemy->coupling_count, sizeof(Coupling));
    store_end_states(copy->particle_ends, alchemy->particle_ends, alchemy->particle_end_count,
                     &model->change.particles);
    store_end_states(copy->exception_ends, alchemy->exception_ends, alchemy->exception_end_count,
                     &model->change.exceptions);
}

static void store_parameters(Model *model, const ModelSpec *spec, const UpdateScope *scope) {
    ModelCache *cache = model->cache;
    SpecCopy *copy = &cache->copy;
    for (int i = 0; i < scope->particles.count; i++) {
        const int index = index_at(scope->particles, i);
        copy->particles[index] = spec->particles[index];
        if (!offsets_find(&cache->particle_table, index))
            store(model->particles, index, &spec->particles[index], &model->change.particles);
    }
    for (int i = 0; i < scope->exceptions.count; i++) {
        const int index = index_at(scope->exceptions, i);
        copy->exceptions[index].parameters = spec->exceptions[index].parameters;
        if (!offsets_find(&cache->exception_table, index))
            store(model->exceptions, index, &spec->exceptions[index].parameters, &model->change.exceptions);
    }
    copy_elements(copy->global_defaults, spec->global_defaults, model->spec.global_count, sizeof(double));
    copy_elements(copy->particle_offsets, spec->particle_offsets, spec->particle_offset_count,
                  sizeof(Offset));
    copy_elements(copy->exception_offsets, spec->exception_offsets, spec->exception_offset_count,
                  sizeof(Offset));
}

// All that can fail comes before the first change to the model.
static Status take_parameters(Model *model, const ModelSpec *spec, const UpdateScope *scope, bool is_first) {
    const bool takes_table = scope->additions && spec->additions.mixing == MIXING_TABLE;
    if (takes_table)
        TRY(validate_soft_types(model, &spec->additions));
    TRY(totals_prepare_update(&model->cache->totals, model, spec, scope));
    TRY(evaluate_offsets(model->cache, spec, model->globals));
    TRY(evaluate_cores(model->cache, &spec->alchemy, model->globals));

    const bool types_changed = takes_table && store_table(model, &spec->additions);
    if (scope->additions)
        store_alchemy(model, &spec->alchemy);
    store_parameters(model, spec, scope);
    store_offsets(model);
    store_cores(model);

    const OffsetTable *offsets = &model->cache->particle_table;
    const IndexSet *changed = &model->change.particles;
    const IndexList stale[] = {is_first ? scope->particles : (IndexList){changed->items, changed->count},
                               {offsets->targets, offsets->count}};
    for (int list = 0; list < 2; list++)
        for (int i = 0; i < stale[list].count; i++)
            totals_take_particle(&model->cache->totals, model, index_at(stale[list], i));
    totals_finish_update(&model->cache->totals, model, is_first || types_changed);
    return STATUS_OK;
}

Status model_update(Model *model, const ModelSpec *spec, const UpdateScope *scope) {
    forget_change(model);
    TRY(validate_update(&model->spec, spec, scope));
    for (int i = 0; i < scope->exceptions.count; i++) {
        const int index = index_at(scope->exceptions, i);
        if (model->is_pure_exclusion[index] && !exception_is_zero(&spec->exceptions[index].parameters))
            return status_fail(STATUS_INVALID,
                               "updateParametersInContext: the set of non-excluded exceptions has changed: "
                               "exception %d was zero when the Context was made",
                               index);
    }
    if (scope->additions && !model->has_c4 && additions_have_c4(&spec->additions))
        return status_fail(STATUS_INVALID,
                           "updateParametersInContext: the pair table has an r^-4 term, but had "
                           "none when the Context was made");
    return take_parameters(model, spec, scope, false);
}

static Status allocate(Model *model) {
    ModelCache *cache = model->cache;
    const ModelSpec *spec = &model->spec;
    Owner *owner = &model->owner;
    TRY(OWN_ARRAY(owner, model->globals, spec->global_count));
    TRY(OWN_ARRAY(owner, model->particles, spec->particle_count));
    TRY(OWN_ARRAY(owner, model->exceptions, spec->exception_count));
    TRY(OWN_ARRAY(owner, cache->has_offsets, spec->global_count));
    TRY(OWN_ARRAY(owner, cache->next_cores, spec->alchemy.coupling_count));
    TRY(index_set_initialize(&model->change.particles, owner, spec->particle_count));
    TRY(index_set_initialize(&model->change.exceptions, owner, spec->exception_count));
    TRY(offsets_create(owner, spec, OFFSET_PARTICLES, &cache->particle_table));
    return offsets_create(owner, spec, OFFSET_EXCEPTIONS, &cache->exception_table);
}

Status parameters_create(Model *model) {
    ModelSpec *spec = &model->spec;
    TRY(spec_copy_create(&model->owner, spec, &model->cache->copy));
    TRY(allocate(model));
    for (int i = 0; i < spec->particle_offset_count; i++)
        model->cache->has_offsets[spec->particle_offsets[i].global] = true;
    for (int i = 0; i < spec->exception_offset_count; i++)
        model->cache->has_offsets[spec->exception_offsets[i].global] = true;
    TRY(perturbation_create(model, &model->cache->particle_table, &model->cache->exception_table));
    TRY(totals_create(&model->cache->totals, model));
    TRY(derivatives_create(model));
    copy_elements(model->globals, spec->global_defaults, spec->global_count, sizeof(double));
    const UpdateScope everything = whole_scope(spec);
    TRY(take_parameters(model, spec, &everything, true));
    forget_change(model);
    return STATUS_OK;
}
