#include "model/alchemy/lambda_derivatives.h"

#include <stdlib.h>

// While their array is not allocated, this only counts the terms.
static void add_term(Model *model, int global, DerivativeTerm term) {
    const Alchemy *alchemy = &model->spec.alchemy;
    for (term.derivative = 0; term.derivative < alchemy->derivative_count; term.derivative++)
        if (alchemy->derivatives[term.derivative] == global) {
            if (model->derivative_terms)
                model->derivative_terms[model->derivative_term_count] = term;
            model->derivative_term_count++;
        }
}

static void list_terms(Model *model) {
    const ModelSpec *spec = &model->spec;
    const Perturbation *perturbation = &model->perturbation;
    model->derivative_term_count = 0;
    for (int i = 0; i < spec->particle_offset_count; i++) {
        const Offset *offset = &spec->particle_offsets[i];
        const int rank = model_rank(model, offset->target);
        add_term(model, offset->global, (DerivativeTerm){.slot = rank, .offset = i});
        if (spec->method == METHOD_LJPME)
            add_term(model, offset->global,
                     (DerivativeTerm){.slot = perturbation->particle_count + rank, .offset = i});
    }
    for (int i = 0; i < spec->exception_offset_count; i++) {
        const Offset *offset = &spec->exception_offsets[i];
        const int *place = find_index(perturbation->exceptions, perturbation->changing_count, offset->target);
        const int slot = gradient_first_exception(model) + (int)(place - perturbation->exceptions);
        add_term(model, offset->global, (DerivativeTerm){.slot = slot, .offset = i});
    }
    for (int i = 0; i < spec->alchemy.coupling_count; i++) {
        const int *globals = spec->alchemy.couplings[i].globals, slot = gradient_first_core(model) + 1 + i;
        add_term(model, globals[KNOB_SCALE],
                 (DerivativeTerm){.slot = slot, .offset = -2, .factors = {1, 0, 0}});
        add_term(model, globals[KNOB_INTERPOLATION],
                 (DerivativeTerm){.slot = slot, .offset = -1, .factors = {0, 1, 0}});
    }
}

static int compare_terms(const void *left, const void *right) {
    const DerivativeTerm *a = left, *b = right;
    return a->slot != b->slot ? a->slot - b->slot : a->offset - b->offset;
}

Status derivatives_create(Model *model) {
    list_terms(model);
    TRY(OWN_ARRAY(&model->owner, model->derivative_terms, model->derivative_term_count));
    list_terms(model);
    qsort(model->derivative_terms, (size_t)model->derivative_term_count, sizeof *model->derivative_terms,
          compare_terms);
    return STATUS_OK;
}

// A root has no slope at zero. That of sigma's is multiplied by a gradient that vanishes faster, and
// model_constant_derivatives deals with epsilon's.
static double root_slope(double value, double slope) {
    return value > 0 ? slope / (2 * sqrt(value)) : 0;
}

static Parameters factors_of_particle(const Model *model, const DerivativeTerm *term) {
    const Offset *offset = &model->spec.particle_offsets[term->offset];
    const Parameters *particle = &model->particles[offset->target], *scale = &offset->scale;
    const double depth_slope = 2 * root_slope(particle->epsilon, scale->epsilon), sigma = particle->sigma;
    if (term->slot >= model->perturbation.particle_count)
        return (Parameters){.charge = sigma * sigma *
                                      (6 * sqrt(particle->epsilon) * scale->sigma + sigma * depth_slope)};
    const bool is_geometric = model->spec.additions.mixing == MIXING_GEOMETRIC;
    return (Parameters){scale->charge, is_geometric ? root_slope(sigma, scale->sigma) : scale->sigma / 2,
                        depth_slope};
}

static Parameters factors_of_exception(const Model *model, const DerivativeTerm *term) {
    const Parameters *scale = &model->spec.exception_offsets[term->offset].scale;
    return (Parameters){model->coulomb_constant * scale->charge, scale->sigma, 4 * scale->epsilon};
}

void derivatives_refresh(Model *model) {
    for (int i = 0;
         i < model->derivative_term_count && model->derivative_terms[i].slot < gradient_first_core(model);
         i++) {
        DerivativeTerm *term = &model->derivative_terms[i];
        const Parameters factors = term->slot < gradient_first_exception(model)
                                       ? factors_of_particle(model, term)
                                       : factors_of_exception(model, term);
        term->factors[0] = factors.charge;
        term->factors[1] = factors.sigma;
        term->factors[2] = factors.epsilon;
    }
}

void derivatives_add(const DerivativeTerm *term, const double gradient[3], double *derivatives) {
    for (int i = 0; i < 3; i++)
        derivatives[term->derivative] += term->factors[i] == 0 ? 0 : term->factors[i] * gradient[i];
}
