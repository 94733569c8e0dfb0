// Checks of a force's definition. Each failure names the cause and the index.
#pragma once

#include "model/definition/spec.h"

// Everything but duplicate exceptions and what the offsets add up to. Reads no array before the counts pass.
Status validate_spec(const ModelSpec *spec);

// The parameters of `next`, and that it differs from `current` in nothing else that an update must keep.
Status validate_update(const ModelSpec *current, const ModelSpec *next, const UpdateScope *scope);

Status validate_globals(const ModelSpec *spec, const double *values);

// box_check, and that the method can work in this box.
Status validate_box(const ModelSpec *spec, const Box *box);
