#include "openmm/gpu/force_info.h"

namespace fastnb {

bool ForceInfo::areParticlesIdentical(int first, int second) {
    const PairAdditions &additions = spec.additions;
    if (additions.mixing == MIXING_TABLE && additions.types[first] != additions.types[second])
        return false;
    return parameters_are_equal(&spec.particles[first], &spec.particles[second]);
}

int ForceInfo::getNumParticleGroups() {
    return spec.exception_count;
}

void ForceInfo::getParticlesInGroup(int index, std::vector<int> &particles) {
    particles.assign(spec.exceptions[index].atoms, spec.exceptions[index].atoms + 2);
}

bool ForceInfo::areGroupsIdentical(int first, int second) {
    return parameters_are_equal(&spec.exceptions[first].parameters, &spec.exceptions[second].parameters) &&
           model.is_pure_exclusion[first] == model.is_pure_exclusion[second];
}

} // namespace fastnb
