// A model's particle and exception parameters, and the ways in which they change.
#pragma once

#include "model/state/state.h"

// Copies the arrays that the model's spec points to, and applies the offsets at their default values.
Status parameters_create(Model *model);

// Takes new parameters under the rules of updateParametersInContext. Costs in proportion to the scope and the
// offsets. A failure leaves the model as it was.
Status model_update(Model *model, const ModelSpec *spec, const UpdateScope *scope);

// Costs in proportion to the offsets and couplings, and next to nothing when no value changed.
Status model_set_globals(Model *model, const double *values);
