// Which pairs a Custom force has. That is fixed when the Context is made.
#pragma once

#include "openmm/custom/groups.h"

#include <openmm/common/ComputeContext.h>

#include <memory>

namespace fastnb {

struct Topology {
    explicit Topology(const OpenMM::CustomNonbondedForce &force);

    const InteractionGroups groups;
    std::vector<std::array<int, 2>> exclusions;
};

// Each particle's excluded partners, ascending.
struct ExclusionLists {
    ExclusionLists(const Topology &topology, int particleCount);

    std::vector<int> starts, partners;
};

// Lets OpenMM swap only molecules whose exclusions and groups are alike.
void restrictSwaps(OpenMM::ComputeContext &compute, std::shared_ptr<const Topology> topology);

} // namespace fastnb
