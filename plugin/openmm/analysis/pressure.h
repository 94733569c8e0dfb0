// The molecular pressure tensor of a Context.
#pragma once

#include <openmm/Context.h>

namespace fastnb {

// In bar, from the forces in the integrator's force groups. Throws if one of them can't be accounted for.
void computePressureTensor(OpenMM::Context &context, double pressure[3][3]);

} // namespace fastnb
