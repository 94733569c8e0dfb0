// The harmonic bonds, harmonic angles and periodic torsions of a Context, from all its forces together.
#pragma once

#include "openmm/step/shared_box.h"

extern "C" {
#include "step/groups_apart.h"
}

namespace fastnb {

class BondedTerms {
public:
    BondedTerms(StepDevice &device, SharedBox &box)
        : device(device), box(box), onDevice(device), apart(device) {}

    // For one of the three kinds of force; null for any other name. The kernel keeps `terms` alive.
    static OpenMM::KernelImpl *createKernel(const std::string &name, std::shared_ptr<BondedTerms> terms);

    // The terms in this mask of force groups, for the open evaluation.
    void select(unsigned groups);

    // Whether these groups have no other terms, so that an evaluation of others can compute them apart.
    bool mayKeepApart(unsigned groups) const;
    // As groups_apart_select.
    void selectApart(unsigned groups, const DeviceBuffer *kept);

private:
    template <class Kind> class Kernel;

    // Gives each term its place. Those of one dihedral lie together.
    std::vector<int> add(BondedKind kind, const std::vector<std::array<int, 4>> &atoms,
                         const OpenMM::Force &force);
    Bonded *created();
    void send(size_t first, size_t count) const;

    StepDevice &device;
    SharedBox &box;
    std::vector<BondedAtoms> interactions;
    std::vector<BondedTerm> terms;
    ForceSet forces;
    unsigned usedGroups = 0, groupsOnSites = 0;
    OnDevice<Bonded, bonded_destroy> onDevice;
    OnDevice<GroupsApart, groups_apart_destroy> apart;
};

} // namespace fastnb
