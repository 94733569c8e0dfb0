#include "model/constant_terms.h"

#include "model/alchemy/lambda_derivatives.h"
#include "model/cache.h"

SourceWeights model_source_weights(const Model *model, const Request *request) {
    const ModelCache *cache = model->cache;
    const double scale = -model->coulomb_constant / 2;
    if (model_source_kinds(model, request) > 0)
        return (SourceWeights){scale * cache->coulomb_self,
                               scale * cache->rest_integral / box_volume(&request->box),
                               cache->dispersion_self / 2};
    const bool has_field = request->direct && model->spec.additions.full_reaction_field;
    return (SourceWeights){.charge_squared = has_field ? scale * model->reaction_field_c : 0};
}

double model_correction_times_volume(const Model *model) {
    const Totals *totals = &model->cache->totals;
    return totals->correction_is_pinned ? totals->pinned_correction : totals->dispersion_correction;
}

void model_pin_correction(Model *model, double times_volume) {
    model->cache->totals.correction_is_pinned = true;
    model->cache->totals.pinned_correction = times_volume;
}

void model_unpin_correction(Model *model) {
    model->cache->totals.correction_is_pinned = false;
}

double model_dispersion_correction(const Model *model, const Request *request) {
    Totals *totals = &model->cache->totals;
    double correction = request->direct ? model_correction_times_volume(model) : 0;
    for (int core = 0; totals->soft.classes && core < model_core_count(model); core++)
        if (model_core_is_requested(model, request, core))
            correction += soft_correction_evaluate(&totals->soft, model, core)->energy;
    return correction == 0 ? 0 : correction / box_volume(&request->box);
}

void model_analyze_constants(const Model *model, const Request *request, Analysis *analysis) {
    const SourceSums *sums = &model->cache->totals.sources;
    const SourceWeights weights = model_source_weights(model, request);
    const double correction = model_dispersion_correction(model, request);
    const double background = weights.net_charge_squared * sums->charge * sums->charge;
    analysis->coulomb += weights.charge_squared * sums->charge_squared + background;
    analysis->lennard_jones += weights.dispersion_squared * sums->dispersion_squared + correction;
    for (int axis = 0; axis < 3; axis++) // these two go as 1 / volume
        analysis->virial[axis][axis] += correction + background;
}

double model_constant_energy(const Model *model, const Request *request) {
    Analysis analysis = {0};
    model_analyze_constants(model, request, &analysis);
    return analysis.coulomb + analysis.lennard_jones;
}

static void add_particle_constants(const Model *model, const Request *request, const DerivativeTerm *term,
                                   double *derivatives) {
    const Offset *offset = &model->spec.particle_offsets[term->offset];
    const Parameters *particle = &model->particles[offset->target];
    const SourceWeights weights = model_source_weights(model, request);
    double gradient[3] = {0};
    if (term->slot < model->perturbation.particle_count)
        gradient[0] = 2 * (weights.charge_squared * particle->charge +
                           weights.net_charge_squared * model->cache->totals.sources.charge);
    else
        gradient[0] = 2 * weights.dispersion_squared * model_dispersion_source(model, offset->target);
    derivatives_add(term, gradient, derivatives);
    if (particle->epsilon == 0 && offset->scale.epsilon != 0)
        derivatives[term->derivative] = NAN;
}

static void add_core_constants(const Model *model, const Request *request, const DerivativeTerm *term,
                               double *derivatives) {
    const int core = term->slot - gradient_first_core(model);
    SoftCorrection *soft = &model->cache->totals.soft;
    if (!model_core_is_requested(model, request, core))
        return;
    if (soft->classes) {
        const CoreCorrection *correction = soft_correction_evaluate(soft, model, core);
        const double volume = box_volume(&request->box);
        derivatives_add(term, (double[3]){correction->by_scale / volume, correction->by_mix / volume},
                        derivatives);
    }
    if (model->perturbation.cores[core].is_steep && term->factors[0] != 0)
        derivatives[term->derivative] = NAN;
}

void model_constant_derivatives(const Model *model, const Request *request, double *derivatives) {
    for (int i = 0; i < model->spec.alchemy.derivative_count; i++)
        derivatives[i] = 0;
    for (int i = 0; i < model->derivative_term_count; i++) {
        const DerivativeTerm *term = &model->derivative_terms[i];
        if (term->slot < gradient_first_exception(model))
            add_particle_constants(model, request, term, derivatives);
        else if (term->slot >= gradient_first_core(model))
            add_core_constants(model, request, term, derivatives);
    }
}

double model_largest_source(const Model *model, SourceKind kind) {
    return model->cache->totals.sources.largest[kind];
}
