// A FastNonbondedForce in a Context.
#pragma once

#include "openmm/force/later_edits.h"

#include <openmm/internal/NonbondedForceImpl.h>

namespace fastnb {

// NonbondedForce's methods that take a Context need this base class.
class FastNonbondedForceImpl : public OpenMM::NonbondedForceImpl {
public:
    using NonbondedForceImpl::NonbondedForceImpl;
    void initialize(OpenMM::ContextImpl &context) override;
    double calcForcesAndEnergy(OpenMM::ContextImpl &context, bool forces, bool energy, int groups) override;

private:
    GroupMove groupMove;
};

} // namespace fastnb
