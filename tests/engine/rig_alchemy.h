// Checks an engine with a system from test_alchemy_add.
#pragma once

#include "model/alchemical.h"
#include "rig.h"

// Evaluates, and compares the forces, the energy, the derivatives and the energies of random states with the
// reference sum's.
void rig_check_alchemy(Rig *rig, const Request *request, const double *positions, uint64_t *state);
