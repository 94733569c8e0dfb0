// Reads what moves the atoms together from a System: masses, constraints, their angles, and virtual sites.
// The integrator may add pairs.
#pragma once

extern "C" {
#include "step/constraint_groups.h"
}

#include <openmm/Integrator.h>
#include <openmm/System.h>

namespace fastnb {

// As constraint_groups_find.
Status findConstraintGroups(const OpenMM::System &system, const OpenMM::Integrator &integrator,
                            int largestCoupledBlock, ConstraintGroups &groups);

} // namespace fastnb
