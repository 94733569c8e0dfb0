// The faults that enable() reports, although stock would make a Context and compute NaN.
#pragma once

#include <openmm/NonbondedForce.h>

namespace fastnb {

// Whether, at the globals' defaults, a parameter is not finite or an epsilon is negative.
bool hasBadParameter(const OpenMM::NonbondedForce &force);

} // namespace fastnb
