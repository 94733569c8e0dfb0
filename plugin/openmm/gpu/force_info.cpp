#include "openmm/gpu/force_info.h"

#include "openmm/compat/kept_alive.h"

#include <openmm/CompoundIntegrator.h>
#include <openmm/NoseHooverIntegrator.h>
#include <openmm/common/ComputeForceInfo.h>

#include <algorithm>

namespace fastnb {
namespace {

// Each particle's or exception's offsets, if any has one.
class OffsetsByTarget {
public:
    OffsetsByTarget(const Offset *offsets, int count, int targetCount)
        : offsets(offsets), latest(count > 0 ? targetCount : 0, -1) {
        for (int i = 0; i < count; i++)
            latest[offsets[i].target] = i;
    }

    // Like stock, this compares the last offset of each.
    bool areAlike(int first, int second) const {
        if (latest.empty() || latest[first] == latest[second])
            return true;
        if (std::min(latest[first], latest[second]) < 0)
            return false;
        const Offset &a = offsets[latest[first]], &b = offsets[latest[second]];
        return a.global == b.global && parameters_are_equal(&a.scale, &b.scale);
    }

private:
    const Offset *offsets;
    std::vector<int> latest;
};

struct Definition {
    std::shared_ptr<const Model> model;
    OffsetsByTarget particleOffsets, exceptionOffsets;
};

// These own nothing, because OpenMM deletes them through a base class without a virtual destructor.
class ForceInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit ForceInfo(const Definition &definition)
        : definition(definition), model(*definition.model), spec(model.spec) {}

    bool areParticlesIdentical(int first, int second) override {
        const PairAdditions &additions = spec.additions;
        if (additions.mixing == MIXING_TABLE && additions.types[first] != additions.types[second])
            return false;
        return parameters_are_equal(&spec.particles[first], &spec.particles[second]) &&
               definition.particleOffsets.areAlike(first, second);
    }

    int getNumParticleGroups() override { return spec.exception_count; }

    void getParticlesInGroup(int index, std::vector<int> &particles) override {
        particles.assign(spec.exceptions[index].atoms, spec.exceptions[index].atoms + 2);
    }

    bool areGroupsIdentical(int first, int second) override {
        return parameters_are_equal(&spec.exceptions[first].parameters,
                                    &spec.exceptions[second].parameters) &&
               model.is_pure_exclusion[first] == model.is_pure_exclusion[second] &&
               definition.exceptionOffsets.areAlike(first, second);
    }

private:
    const Definition &definition;
    const Model &model;
    const ModelSpec &spec;
};

class ClassInfo final : public OpenMM::ComputeForceInfo {
public:
    explicit ClassInfo(const std::vector<int> &classes) : classes(classes) {}

    bool areParticlesIdentical(int first, int second) override { return classes[first] == classes[second]; }

private:
    const std::vector<int> &classes;
};

// Zero for a particle that no thermostat names. OpenMM reports a bad index later.
std::vector<int> thermostatClassesOf(const OpenMM::NoseHooverIntegrator &integrator, int particleCount) {
    std::vector<int> classes(particleCount);
    const auto assign = [&](int particle, int value) {
        if (particle >= 0 && particle < particleCount)
            classes[particle] = value;
    };
    for (int i = 0; i < integrator.getNumThermostats(); i++) {
        for (const int particle : integrator.getThermostat(i).getThermostatedAtoms())
            assign(particle, 3 * i + 1);
        for (const auto &[first, second] : integrator.getThermostat(i).getThermostatedPairs()) {
            assign(first, 3 * i + 2);
            assign(second, 3 * i + 3);
        }
    }
    return classes;
}

} // namespace

void addForceInfo(OpenMM::ComputeContext &compute, std::shared_ptr<const Model> model) {
    const ModelSpec &spec = model->spec;
    auto definition = std::make_shared<Definition>(
        Definition{std::move(model),
                   {spec.particle_offsets, spec.particle_offset_count, spec.particle_count},
                   {spec.exception_offsets, spec.exception_offset_count, spec.exception_count}});
    compute.addForce(new ForceInfo(*definition));
    keepAlive(compute, std::move(definition));
}

void keepClassesApart(OpenMM::ComputeContext &compute, std::vector<int> classes) {
    auto kept = std::make_shared<std::vector<int>>(std::move(classes));
    compute.addForce(new ClassInfo(*kept));
    keepAlive(compute, std::move(kept));
}

void keepThermostatsApart(OpenMM::ComputeContext &compute, const OpenMM::Integrator &integrator) {
    if (const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(&integrator))
        for (int i = 0; i < compound->getNumIntegrators(); i++)
            keepThermostatsApart(compute, compound->getIntegrator(i));
    if (const auto *const noseHoover = dynamic_cast<const OpenMM::NoseHooverIntegrator *>(&integrator))
        keepClassesApart(compute, thermostatClassesOf(*noseHoover, compute.getNumAtoms()));
}

} // namespace fastnb
