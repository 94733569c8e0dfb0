// OpenMM never sets the periodicity of a discrete table, so nothing may read it. And its own copy of a table
// loses the periodicity and the count of updates.
#pragma once

#include <openmm/TabulatedFunction.h>

namespace fastnb {

bool isPeriodicTable(const OpenMM::TabulatedFunction &function);

// Makes an exact copy, between tables of one kind.
void assignTable(OpenMM::TabulatedFunction &to, const OpenMM::TabulatedFunction &from);

} // namespace fastnb
