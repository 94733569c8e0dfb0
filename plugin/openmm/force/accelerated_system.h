// A System is accelerated if it has a FastNonbondedForce. One with Custom pair forces alone gets a mark. A
// System has no room for that, and a table of addresses would outlive it, so those forces carry it.
#pragma once

#include <openmm/CustomNonbondedForce.h>
#include <openmm/System.h>

namespace fastnb {

// Behaves and is serialized exactly as its base.
class MarkedCustomForce final : public OpenMM::CustomNonbondedForce {
public:
    using CustomNonbondedForce::CustomNonbondedForce;
};

bool isAccelerated(const OpenMM::System &system);

bool hasAccelerationMark(const OpenMM::System &system);
// Does nothing to a System that has no CustomNonbondedForce of exactly that class.
void setAccelerationMark(OpenMM::System &system);

} // namespace fastnb
