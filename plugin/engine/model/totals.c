#include "model/totals.h"

enum { CHUNK_PARTICLES = 64 };

// With these, no sum over the particles can overflow.
#define LARGEST_COEFFICIENT 1e100
#define LARGEST_SIGMA 1e8

static int chunk_count(const Model *model) {
    return (model->spec.particle_count + CHUNK_PARTICLES - 1) / CHUNK_PARTICLES;
}

static PairCoefficients dispersion_tail(const Model *model) {
    return (PairCoefficients){modified_power_left_out(&model->power12),
                              modified_power_left_out(&model->power6),
                              modified_power_left_out(&model->power4)};
}

Status totals_create(Totals *totals, Model *model) {
    TRY(offsets_create(&model->owner, &model->spec, OFFSET_PARTICLES, &totals->defaults));
    TRY(OWN_ARRAY(&model->owner, totals->chunks, chunk_count(model)));
    TRY(index_set_initialize(&totals->stale_chunks, &model->owner, chunk_count(model)));
    if (!model->spec.use_dispersion_correction)
        return STATUS_OK;
    totals->tail = dispersion_tail(model);
    return model->perturbation.soft_count > 0 ? soft_correction_create(&totals->soft, model, &totals->tail)
                                              : STATUS_OK;
}

static Status check_size(const Totals *totals, double coefficient, double sigma) {
    if (coefficient == 0 || totals->tail.c6 == 0)
        return STATUS_OK;
    if (!(fabs(totals->tail.c12) < LARGEST_COEFFICIENT))
        return status_fail(STATUS_INVALID,
                           "the dispersion correction is infinite: the switching distance is too near zero");
    if (!(coefficient < LARGEST_COEFFICIENT && fabs(sigma) < LARGEST_SIGMA))
        return status_fail(STATUS_INVALID,
                           "the dispersion correction is infinite: a Lennard-Jones parameter is too large");
    return STATUS_OK;
}

static Status check_particle(const Totals *totals, const Parameters *particle) {
    return check_size(totals, particle->epsilon, particle->sigma);
}

static Status check_table(const Totals *totals, const PairAdditions *additions) {
    for (int i = 0; i < additions->type_count * additions->type_count; i++)
        TRY(check_size(
            totals,
            fabs(additions->table[i].c12) + fabs(additions->table[i].c6) + fabs(additions->table[i].c4), 0));
    return STATUS_OK;
}

Status totals_prepare_update(Totals *totals, const Model *model, const ModelSpec *spec,
                             const UpdateScope *scope) {
    OffsetTable *defaults = &totals->defaults;
    if (!model->spec.use_dispersion_correction)
        return STATUS_OK;
    TRY(offsets_evaluate(defaults, spec, spec->global_defaults));
    if (spec->takes_any_value && fabs(totals->tail.c12) < LARGEST_COEFFICIENT)
        return STATUS_OK;
    if (spec->additions.mixing == MIXING_TABLE)
        return scope->additions ? check_table(totals, &spec->additions) : STATUS_OK;
    for (int i = 0; i < scope->particles.count; i++)
        TRY(check_particle(totals, &spec->particles[index_at(scope->particles, i)]));
    for (int slot = 0; slot < defaults->count; slot++)
        TRY(check_particle(totals, &defaults->values[slot]));
    for (int i = 0; i < spec->alchemy.particle_end_count; i++) {
        const EndState *state = &spec->alchemy.particle_ends[i];
        TRY(check_particle(totals, &(Parameters){0, state->sigma, state->epsilon}));
    }
    return STATUS_OK;
}

// NULL if the particle has no offsets.
static const Parameters *at_default_offsets(const Totals *totals, const Model *model, int particle) {
    return model_rank(model, particle) < 0 ? NULL : offsets_find(&totals->defaults, particle);
}

void totals_take_particle(Totals *totals, const Model *model, int particle) {
    index_set_add(&totals->stale_chunks, particle / CHUNK_PARTICLES);
    if (!totals->soft.classes)
        return;
    const Parameters *with_offsets = at_default_offsets(totals, model, particle);
    soft_correction_assign(&totals->soft, model, particle,
                           with_offsets ? with_offsets : &model->particles[particle]);
}

static void merge_sources(SourceSums *sums, const SourceSums *more) {
    sums->charge += more->charge;
    sums->charge_squared += more->charge_squared;
    sums->dispersion_squared += more->dispersion_squared;
    for (int kind = 0; kind < SOURCE_KINDS; kind++)
        if (more->largest[kind] > sums->largest[kind])
            sums->largest[kind] = more->largest[kind];
}

static void add_sources(SourceSums *sums, const Model *model, int particle) {
    const double charge = model->particles[particle].charge,
                 source = model_dispersion_source(model, particle);
    merge_sources(sums,
                  &(SourceSums){charge, charge * charge, source * source, {fabs(charge), fabs(source)}});
}

static ChunkSums sum_chunk(const Totals *totals, const Model *model, int chunk) {
    ChunkSums sums = {0};
    for (int i = chunk * CHUNK_PARTICLES; i < (chunk + 1) * CHUNK_PARTICLES && i < model->spec.particle_count;
         i++) {
        const Parameters *with_offsets = at_default_offsets(totals, model, i);
        if (!with_offsets)
            add_sources(&sums.sources, model, i);
        if (model->spec.use_dispersion_correction && !model_is_soft(model, i))
            dispersion_moments_add(&sums.moments, with_offsets ? with_offsets : &model->particles[i]);
    }
    return sums;
}

static PairCoefficients table_sums(const Model *model) {
    int type_sizes[MODEL_MAX_TYPES] = {0};
    for (int i = 0; i < model->spec.particle_count; i++)
        type_sizes[model->spec.additions.types[i]] += !model_is_soft(model, i);
    return dispersion_table_sums(&model->spec.additions, type_sizes);
}

void totals_finish_update(Totals *totals, const Model *model, bool types_changed) {
    for (int i = 0; i < totals->stale_chunks.count; i++)
        totals->chunks[totals->stale_chunks.items[i]] =
            sum_chunk(totals, model, totals->stale_chunks.items[i]);
    index_set_clear(&totals->stale_chunks);
    ChunkSums all = {0};
    for (const ChunkSums *chunk = totals->chunks; chunk < totals->chunks + chunk_count(model); chunk++) {
        merge_sources(&all.sources, &chunk->sources);
        dispersion_moments_merge(&all.moments, &chunk->moments);
    }
    totals->fixed_sources = all.sources;
    totals_take_offsets(totals, model);

    soft_correction_compact(&totals->soft, model->spec.particle_count);
    const Mixing mixing = model->spec.additions.mixing;
    if (types_changed)
        soft_correction_forget_all(&totals->soft);
    if (!model->spec.use_dispersion_correction || (mixing == MIXING_TABLE && !types_changed))
        return;
    const PairCoefficients sums =
        mixing == MIXING_TABLE ? table_sums(model) : dispersion_mixed_sums(&all.moments, mixing);
    totals->dispersion_correction = dispersion_correction(&totals->tail, &sums, model->spec.particle_count);
}

void totals_take_offsets(Totals *totals, const Model *model) {
    const OffsetTable *offsets = &totals->defaults;
    totals->sources = totals->fixed_sources;
    for (int slot = 0; slot < offsets->count; slot++)
        add_sources(&totals->sources, model, offsets->targets[slot]);
}
