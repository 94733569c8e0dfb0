#include "openmm/gpu/force_info.h"

#include "openmm/compat/kept_alive.h"

#include <openmm/common/ComputeForceInfo.h>

namespace fastnb {
namespace {

// Owns nothing, because OpenMM deletes it through a base class without a virtual destructor.
class ForceInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit ForceInfo(const Model &model) : model(model), spec(model.spec) {}

    bool areParticlesIdentical(int first, int second) override {
        const PairAdditions &additions = spec.additions;
        if (additions.mixing == MIXING_TABLE && additions.types[first] != additions.types[second])
            return false;
        return parameters_are_equal(&spec.particles[first], &spec.particles[second]);
    }

    int getNumParticleGroups() override { return spec.exception_count; }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        particles.assign(spec.exceptions[index].atoms, spec.exceptions[index].atoms + 2);
    }

    bool areGroupsIdentical(int first, int second) override {
        return parameters_are_equal(&spec.exceptions[first].parameters,
                                    &spec.exceptions[second].parameters) &&
               model.is_pure_exclusion[first] == model.is_pure_exclusion[second];
    }

private:
    const Model &model;
    const ModelSpec &spec;
};

} // namespace

void addForceInfo(OpenMM::ComputeContext &compute, std::shared_ptr<const Model> model) {
    compute.addForce(new ForceInfo(*model));
    keepAlive(compute, std::move(model));
}

} // namespace fastnb
