// All biases of one Context, as a module with up to three launches.
#pragma once

#include "bias/bias.h"
#include "runtime/runtime.h"

typedef struct Biases Biases;

// `box_rows` may be empty if no formula is periodic; see bonded/box_rows.h.
Status biases_create(Runtime *runtime, const DeviceBuffer *box_rows, Biases **biases);
void biases_destroy(Biases *biases);

// Each of these three waits for the device, and must have been called before the first evaluation.

// Replaces all biases, and biases_place must follow. It compiles only if the formulas are new, and keeps the
// plans if the sizes are the same.
Status biases_set(Biases *biases, const Bias *all, size_t count);
// `particles` has the particle of each atom.
Status biases_place(Biases *biases, const int *particles);
Status biases_set_constants(Biases *biases, const double *constants, size_t count);

// Selects the biases of this mask of force groups for the open evaluation.
void biases_select(Biases *biases, unsigned force_groups);

// As it was last evaluated. The variables of all biases are numbered through. Waits for the device.
Status biases_read_variable(const Biases *biases, size_t variable, double *value);
