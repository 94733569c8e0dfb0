#include "openmm/custom/topology.h"

#include "openmm/compat/kept_alive.h"

#include <openmm/common/ComputeForceInfo.h>

#include <algorithm>
#include <numeric>

namespace fastnb {
namespace {

// Owns nothing, because OpenMM deletes it through a base class without a virtual destructor.
class TopologyInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit TopologyInfo(const Topology &topology) : topology(topology) {}

    bool areParticlesIdentical(int first, int second) override {
        return topology.groups.classOf(first) == topology.groups.classOf(second);
    }

    int getNumParticleGroups() override { return int(topology.exclusions.size()); }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        particles.assign(topology.exclusions[index].begin(), topology.exclusions[index].end());
    }

    bool areGroupsIdentical(int /*first*/, int /*second*/) override { return true; }

private:
    const Topology &topology;
};

} // namespace

Topology::Topology(const OpenMM::CustomNonbondedForce &force) : groups(force) {
    for (int i = 0; i < force.getNumExclusions(); i++) {
        int first = 0, second = 0;
        force.getExclusionParticles(i, first, second);
        if (first != second)
            exclusions.push_back({first, second});
    }
}

ExclusionLists::ExclusionLists(const Topology &topology, int particleCount)
    : starts(particleCount + 1), partners(2 * topology.exclusions.size()) {
    for (const auto &pair : topology.exclusions)
        for (const int particle : pair)
            starts[particle]++;
    // Each list fills from its end.
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const auto &[first, second] : topology.exclusions) {
        partners[--starts[first]] = second;
        partners[--starts[second]] = first;
    }
    for (int particle = 0; particle < particleCount; particle++)
        std::sort(partners.begin() + starts[particle], partners.begin() + starts[particle + 1]);
}

void restrictSwaps(OpenMM::ComputeContext &compute, std::shared_ptr<const Topology> topology) {
    compute.addForce(new TopologyInfo(*topology));
    keepAlive(compute, std::move(topology));
}

} // namespace fastnb
