// updateParametersInContext leaves a Context's settings alone, with one exception: stock OpenMM computes the
// dispersion correction anew from the force's present ones, and keeps the last value if it is now turned off.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>

namespace fastnb {

// Before the update. Throws where OpenMM's formula does not hold for the model.
void checkCorrectionUpdate(const OpenMM::NonbondedForce &force, const Model &model);

// After it. `earlier` is the correction times the volume from before.
void updateCorrection(const OpenMM::System &system, const OpenMM::NonbondedForce &force, double earlier,
                      Model &model);

} // namespace fastnb
