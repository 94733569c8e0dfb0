// OpenMM's kernels have no virial. Where enable() leaves them a pair force, the pressure comes from a private
// Context with accelerated copies of the pair forces.
#pragma once

#include <openmm/CustomNonbondedForce.h>
#include <openmm/NonbondedForce.h>
#include <openmm/internal/ContextImpl.h>

namespace fastnb {

class Twin {
public:
    virtual ~Twin() = default;

    virtual bool hasCopyOf(const OpenMM::Force *force) const = 0;
    // After the leading Context has taken an update. One that the copy can't take fails the next `follow`.
    virtual void update(const OpenMM::NonbondedForce &force, int firstParticle, int lastParticle) = 0;
    virtual void update(const OpenMM::CustomNonbondedForce &force, int firstParticle, int lastParticle) = 0;
    // The private Context, with the leading one's box, positions and parameters. The first call makes it.
    virtual OpenMM::ContextImpl &follow() = 0;
};

} // namespace fastnb
