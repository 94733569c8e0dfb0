// Reads what moves the atoms together from a System: masses, constraints, their angles, and virtual sites.
#pragma once

extern "C" {
#include "step/constraint_groups.h"
}

#include <openmm/System.h>

namespace fastnb {

// As constraint_groups_find.
Status findConstraintGroups(const OpenMM::System &system, int largestCoupledBlock, ConstraintGroups &groups);

} // namespace fastnb
