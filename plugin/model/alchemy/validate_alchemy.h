// Checks of subsets, couplings, end states and derivatives.
#pragma once

#include "model/model.h"

// Of a spec whose offsets are valid.
Status validate_alchemy(const ModelSpec *spec);
// The part that also depends on the offsets' scales.
Status validate_end_state_offsets(const ModelSpec *spec);

// That the table gives each pair with a soft particle a sigma and an epsilon.
Status validate_soft_types(const Model *model, const PairAdditions *additions);

// That nothing has changed but the values of end states and of soft cores.
Status validate_same_alchemy(const ModelSpec *current, const ModelSpec *next);
