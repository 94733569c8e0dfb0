// Derivatives of the energy by global parameters. A sum over positions gives the gradient by the perturbed
// parameters, in slots of three numbers; the chain rule does the rest.
#pragma once

#include "model/alchemy/perturbation.h"

// The slots, in order:
//   for each perturbed particle, by its charge and by its width and depth in both states at once;
//   for each perturbed particle, by its dispersion source;
//   for each changing exception, by its charges times Coulomb's constant, its sigma and its strength;
//   for each core, by the globals of its scale and its interpolation.
static inline int gradient_first_exception(const Model *model) {
    return 2 * model->perturbation.particle_count;
}

static inline int gradient_first_core(const Model *model) {
    return gradient_first_exception(model) + model->perturbation.changing_count;
}

static inline int gradient_slot_count(const Model *model) {
    return gradient_first_core(model) + model_core_count(model);
}

// Lists the model's derivative terms.
Status derivatives_create(Model *model);
// Brings their factors up to date.
void derivatives_refresh(Model *model);

// Adds a term's share of a slot to the derivatives.
void derivatives_add(const DerivativeTerm *term, const double gradient[3], double *derivatives);
