// Refuses an edit after accelerate that would mean something else than on stock OpenMM. The setters are not
// virtual, so this happens where the force is next used. Each passes a force that has absorbed nothing.
#pragma once

#include <openmm/NonbondedForce.h>
#include <openmm/System.h>

namespace fastnb {

// All of the force, and the Custom forces that went into it.
void checkLaterEdits(const OpenMM::NonbondedForce &force);
// Also the forces that its System has gained.
void checkLaterEdits(const OpenMM::NonbondedForce &force, const OpenMM::System &system);
// What updateParametersInContext carries. The particles are those that OpenMM has seen being set.
void checkLaterUpdate(const OpenMM::NonbondedForce &force, int firstParticle, int lastParticle);

// A new force group takes the absorbed terms along, which shows only where the two groups are told apart.
class GroupMove {
public:
    GroupMove() = default;
    explicit GroupMove(const OpenMM::NonbondedForce &force);

    // `groups` is the mask of an evaluation.
    void check(int groups) const;

private:
    unsigned bothGroups = 0; // a mask; empty if nothing has moved
    std::string forceName;
};

} // namespace fastnb
