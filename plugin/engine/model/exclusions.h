// Each particle's partners in exceptions.
#pragma once

#include "model/state/state.h"

// Fills the model's exclusion arrays from its spec, in linear time. Fails if two exceptions share a pair.
Status exclusions_build(Model *model);
