// Tells OpenMM which molecules it may swap when it reorders atoms.
#pragma once

#include "openmm/bridge/core.h"

#include <openmm/common/ComputeForceInfo.h>

#include <vector>

namespace fastnb {

// The engine follows the swaps, so OpenMM need not hear of later changes, nor of offsets and subsets.
// Owns nothing, because OpenMM deletes it through a base class without a virtual destructor.
class ForceInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit ForceInfo(const Model &model) : model(model), spec(model.spec) {}

    bool areParticlesIdentical(int first, int second) override;
    int getNumParticleGroups() override;
    void getParticlesInGroup(int index, std::vector<int> &particles) override;
    bool areGroupsIdentical(int first, int second) override;

private:
    const Model &model;
    const ModelSpec &spec;
};

} // namespace fastnb
