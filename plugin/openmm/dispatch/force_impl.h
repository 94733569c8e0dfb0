// A FastNonbondedForce in a Context.
#pragma once

#include <openmm/internal/NonbondedForceImpl.h>

namespace fastnb {

// NonbondedForce's methods that take a Context need this base class.
class FastNonbondedForceImpl : public OpenMM::NonbondedForceImpl {
public:
    using NonbondedForceImpl::NonbondedForceImpl;
    void initialize(OpenMM::ContextImpl &context) override;
};

} // namespace fastnb
