#include "model/alchemy/perturbation.h"

// Of each coupling's two subsets one must be soft, and the smaller makes less work.
static Status choose_soft_subsets(Model *model, bool *is_soft) {
    const Alchemy *alchemy = &model->spec.alchemy;
    Perturbation *perturbation = &model->perturbation;
    int sizes[MODEL_MAX_SUBSETS] = {0}, last = 0;
    for (int i = 0; alchemy->subsets && i < model->spec.particle_count; i++)
        sizes[alchemy->subsets[i]]++;
    for (int subset = 0; subset < MODEL_MAX_SUBSETS; subset++)
        last = sizes[subset] > 0 ? subset : last;
    const int count = perturbation->subset_count = last + 1;
    TRY(OWN_ARRAY(&model->owner, perturbation->cores_by_subsets, count * count));
    for (int index = 0; index < alchemy->coupling_count; index++) {
        const int first = alchemy->couplings[index].subsets[0], second = alchemy->couplings[index].subsets[1];
        if (first >= count || second >= count)
            continue;
        perturbation->cores_by_subsets[first * count + second] = 1 + index;
        perturbation->cores_by_subsets[second * count + first] = 1 + index;
        if (!is_soft[first] && !is_soft[second])
            is_soft[sizes[first] <= sizes[second] ? first : second] = true;
    }
    return STATUS_OK;
}

static void add_particle(Perturbation *perturbation, int particle) {
    perturbation->ranks[particle] = perturbation->particle_count;
    perturbation->particles[perturbation->particle_count++] = particle;
}

static Status list_particles(Model *model, const OffsetTable *offsets) {
    Perturbation *perturbation = &model->perturbation;
    const int count = model->spec.particle_count;
    bool is_soft[MODEL_MAX_SUBSETS] = {0};
    TRY(choose_soft_subsets(model, is_soft));
    if (offsets->count == 0 && model->spec.alchemy.coupling_count == 0)
        return STATUS_OK;
    TRY(OWN_ARRAY(&model->owner, perturbation->ranks, count));
    TRY(OWN_ARRAY(&model->owner, perturbation->particles, count));
    for (int i = 0; i < count; i++) {
        perturbation->ranks[i] = -1;
        if (is_soft[model_subset(model, i)])
            add_particle(perturbation, i);
    }
    perturbation->soft_count = perturbation->particle_count;
    for (int slot = 0; slot < offsets->count; slot++)
        if (perturbation->ranks[offsets->targets[slot]] < 0)
            add_particle(perturbation, offsets->targets[slot]);
    return STATUS_OK;
}

static Status list_exceptions(Model *model, const OffsetTable *offsets) {
    const ModelSpec *spec = &model->spec;
    Perturbation *perturbation = &model->perturbation;
    TRY(OWN_ARRAY(&model->owner, model->is_pure_exclusion, spec->exception_count));
    TRY(OWN_ARRAY(&model->owner, perturbation->exceptions,
                  perturbation->ranks ? spec->exception_count : offsets->count));
    for (int i = 0, slot = 0; i < spec->exception_count; i++) {
        const Exception *exception = &spec->exceptions[i];
        const bool has_offset = offsets_next(offsets, i, &slot);
        model->is_pure_exclusion[i] =
            !has_offset && exception_is_zero(&exception->parameters) &&
            !find_end_state(spec->alchemy.exception_ends, spec->alchemy.exception_end_count, i);
        if (has_offset || (!model->is_pure_exclusion[i] && model_core_of_pair(model, exception->atoms) > 0))
            perturbation->exceptions[perturbation->changing_count++] = i;
    }
    perturbation->exception_count = perturbation->changing_count;
    for (int i = 0, next = 0; i < spec->exception_count && spec->particle_offset_count > 0; i++) {
        const int *atoms = spec->exceptions[i].atoms;
        if (next < perturbation->changing_count && perturbation->exceptions[next] == i)
            next++;
        else if (perturbation->ranks[atoms[0]] >= 0 || perturbation->ranks[atoms[1]] >= 0)
            perturbation->exceptions[perturbation->exception_count++] = i;
    }
    return STATUS_OK;
}

Status perturbation_create(Model *model, const OffsetTable *particle_offsets,
                           const OffsetTable *exception_offsets) {
    TRY(OWN_ARRAY(&model->owner, model->perturbation.cores, model_core_count(model)));
    model->perturbation.cores[0] = HARD_CORE;
    TRY(list_particles(model, particle_offsets));
    return list_exceptions(model, exception_offsets);
}

bool model_core_is_requested(const Model *model, const Request *request, int core) {
    const int group = core == 0 ? DIRECT_GROUP : model->spec.alchemy.couplings[core - 1].group;
    return group == DIRECT_GROUP ? request->direct : request->coupling_groups >> group & 1;
}

bool model_has_soft_terms(const Model *model, const Request *request) {
    for (int core = 0; model->perturbation.soft_count > 0 && core < model_core_count(model); core++)
        if (model_core_is_requested(model, request, core))
            return true;
    return false;
}

Status validate_soft_types(const Model *model, const PairAdditions *additions) {
    for (int rank = 0; rank < model->perturbation.soft_count; rank++) {
        const int particle = model->perturbation.particles[rank], type = additions->types[particle];
        for (int other = 0; other < additions->type_count; other++) {
            const PairCoefficients *pair = &additions->table[type * additions->type_count + other];
            if (pair->c4 != 0 || !((pair->c12 > 0 && pair->c6 > 0) || (pair->c12 == 0 && pair->c6 == 0)))
                return status_fail(
                    STATUS_UNSUPPORTED,
                    "particle %d is in a coupled subset, but its type %d has no sigma and epsilon "
                    "with type %d: C12 and C6 must both be positive or both zero, and C4 zero",
                    particle, type, other);
        }
    }
    return STATUS_OK;
}

MixingValues model_mixing_values(const Model *model, int particle, const Parameters *state_a) {
    const ModelSpec *spec = &model->spec;
    if (spec->additions.mixing == MIXING_TABLE)
        return (MixingValues){.width = {spec->additions.types[particle]}};
    const EndState own = {particle, state_a->sigma, state_a->epsilon};
    const EndState *other =
        find_end_state(spec->alchemy.particle_ends, spec->alchemy.particle_end_count, particle);
    MixingValues lj;
    for (int end = 0; end < 2; end++) {
        const EndState *state = end == 1 && other ? other : &own;
        lj.width[end] = spec->additions.mixing == MIXING_GEOMETRIC ? sqrt(state->sigma) : state->sigma / 2;
        lj.depth[end] = 2 * sqrt(state->epsilon);
    }
    return lj;
}

PairEnds model_pair_ends(const Model *model, const MixingValues *first, const MixingValues *second) {
    const PairAdditions *additions = &model->spec.additions;
    PairEnds ends = {0};
    if (additions->mixing == MIXING_TABLE) {
        const PairCoefficients *pair =
            &additions->table[(int)first->width[0] * additions->type_count + (int)second->width[0]];
        if (pair->c12 > 0 && pair->c6 > 0) {
            ends.sigma[0] = ends.sigma[1] = pow(pair->c12 / pair->c6, 1.0 / 6);
            ends.strength[0] = ends.strength[1] = pair->c6 * pair->c6 / pair->c12;
        }
        return ends;
    }
    for (int end = 0; end < 2; end++) {
        ends.sigma[end] = additions->mixing == MIXING_GEOMETRIC ? first->width[end] * second->width[end]
                                                                : first->width[end] + second->width[end];
        ends.strength[end] = first->depth[end] * second->depth[end];
    }
    return ends;
}

PairEnds model_exception_ends(const Model *model, int exception) {
    const Alchemy *alchemy = &model->spec.alchemy;
    const Parameters *a = &model->exceptions[exception];
    const EndState *b = find_end_state(alchemy->exception_ends, alchemy->exception_end_count, exception);
    return (PairEnds){{a->sigma, b ? b->sigma : a->sigma},
                      {4 * a->epsilon, 4 * (b ? b->epsilon : a->epsilon)}};
}

Reshaping model_reshaping(const Model *model, double r) {
    Reshaping reshaping = {modified_power_factor(&model->power12, r),
                           modified_power_addition(&model->power12, r),
                           modified_power_addition(&model->power6, r)};
    if (model->spec.method == METHOD_LJPME) {
        reshaping.added12.energy = -pow(model->lj_cutoff, -12);
        reshaping.added6.energy = -pow(model->lj_cutoff, -6);
    }
    return reshaping;
}
