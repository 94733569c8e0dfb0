// Checks of subsets, couplings, end states and derivatives.
#pragma once

#include "model/definition/spec.h"

// Of a spec whose offsets are valid.
Status validate_alchemy(const ModelSpec *spec);
// The part that also depends on the offsets' scales.
Status validate_end_state_offsets(const ModelSpec *spec);

// That nothing has changed but the values of end states and of soft cores.
Status validate_same_alchemy(const ModelSpec *current, const ModelSpec *next);
