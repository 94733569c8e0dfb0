// The direct-space terms of the perturbed particles and exceptions. Each such particle meets all others, with
// no cell list.
#pragma once

#include "reference/sum.h"

// Adds the Lennard-Jones terms of the soft particles and of the coupled exceptions, and the gradient if the
// sum has one. `excluded` has a false for each particle, before and after.
void perturbed_add(Sum *sum, const Request *request, bool *excluded);

// Of all the terms that a global parameter can change.
double perturbed_energy(Sum sum, const Request *request, bool *excluded);
