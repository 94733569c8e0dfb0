// The core's model of a GBSAOBCForce or a CustomGBForce, kept in step with the force.
#pragma once

#include "openmm/solvent/born_form.h"

#include <openmm/GBSAOBCForce.h>

namespace fastnb {

class BornModel {
public:
    // Each throws, with the reason, for a force that must stay with OpenMM. OpenMM need not have checked it.
    explicit BornModel(const OpenMM::GBSAOBCForce &force);
    explicit BornModel(const OpenMM::CustomGBForce &force);

    // They take what OpenMM's updates take: the particles' parameters, and the tables.
    void update(const OpenMM::GBSAOBCForce &force);
    void update(const OpenMM::CustomGBForce &force);

    // Valid until the next update.
    Solvent solvent() const;
    bool areAlike(int first, int second) const;

private:
    void checkRadii() const;
    void checkCount(int count) const;
    std::vector<Neck> readNecks(const OpenMM::CustomGBForce &force) const;
    SolventAtom atomOf(const std::vector<double> &parameters) const;

    BornForm form;
    std::vector<SolventAtom> atoms;
    std::vector<Neck> necks;
};

} // namespace fastnb
