#include "openmm/step/drude_langevin.h"

#include "openmm/compat/drude.h"
#include "openmm/step/integrators.h"
#include "openmm/step/thermostat_pairs.h"

#include <openmm/DrudeKernels.h>
#include <openmm/reference/SimTKOpenMMRealType.h>

#include <array>
#include <numeric>
#include <utility>

using OpenMM::ContextImpl;
using OpenMM::DrudeLangevinIntegrator;

namespace fastnb {
namespace {

std::array<double, DRUDE_VALUES> valuesOf(const DrudeLangevinIntegrator &integrator) {
    const DrudeSettings settings = settingsOf(integrator);
    const OpenMM::Integrator &base = integrator;
    const IntegratorSettings centres = {base.getStepSize(), base.getConstraintTolerance(), settings.friction,
                                        BOLTZ * settings.temperature, 0.5};
    const IntegratorSettings relative = {centres.step_size, 0, settings.drudeFriction,
                                         BOLTZ * settings.drudeTemperature, 0};
    std::array<double, DRUDE_VALUES> values = {};
    drude_values(&centres, &relative, settings.wallDistance, values.data());
    return values;
}

class DrudeLangevinKernel : public OpenMM::IntegrateDrudeLangevinStepKernel {
public:
    explicit DrudeLangevinKernel(std::shared_ptr<Integration> given)
        : IntegrateDrudeLangevinStepKernel(Name(), given->device.context.getPlatform()),
          integration(std::move(given)),
          step(*integration, {"drude_langevin", nullptr, DRUDE_VALUES, 1, true, true, false, 1, 0}, true),
          energy(*integration, kineticEnergyCode(true)) {}

    void initialize(const OpenMM::System &system, const DrudeLangevinIntegrator &integrator,
                    const OpenMM::DrudeForce & /*force*/) override {
        integration->initialize(settingsOf(integrator).seed);
        const OpenMM::Integrator *const base = &integrator;
        integration->device.assignments[base] = {Route::Own, "one kernel moves the atoms", ""};
        integration->device.countOwnIntegrator();

        // OpenMM's kernel has the pairs' random numbers after as many as there are other particles.
        const ParticlePairs pairs = drudePairsOf(system).value_or(ParticlePairs());
        const int others = system.getNumParticles() - 2 * int(pairs.size());
        roles.resize(system.getNumParticles());
        std::iota(roles.begin(), roles.end(), 0);
        int next = others;
        for (const auto &[drude, parent] : pairs) {
            roles[drude] = next++;
            roles[parent] = next++;
        }
        step.stockDraws = std::max(others, 1) + 2 * std::max(int(pairs.size()), 1);
    }

    void execute(ContextImpl & /*context*/, const DrudeLangevinIntegrator &integrator) override {
        if (!roles.empty()) {
            step.setExtras({roles.data(), {}, {}, nullptr, nullptr});
            roles = {};
        }
        const std::array<double, DRUDE_VALUES> values = valuesOf(integrator);
        step.run(values.data(), Forces::Latest);
        integration->endStep(values[STEP_SIZE_VALUE]);
    }

    double computeKineticEnergy(ContextImpl & /*context*/,
                                const DrudeLangevinIntegrator &integrator) override {
        energy.run(valuesOf(integrator).data(), Forces::InOpenMMBuffer);
        return energy.sum();
    }

private:
    const std::shared_ptr<Integration> integration;
    Integration::Program step, energy;
    std::vector<int> roles; // until the first step
};

} // namespace

std::string drudeLangevinRefusal(ContextImpl &context) {
    // A subclass can't be told from any other unknown class.
    for (const OpenMM::Integrator *const part : partsOf(context.getIntegrator()))
        if (serializedName(typeid(*part)).empty())
            return "an integrator is of a class that fastnb does not know";
    return drudePairsOf(context.getSystem()) ? "" : "the DrudeForce is inside another Force";
}

OpenMM::KernelImpl *createDrudeLangevinKernel(std::shared_ptr<Integration> integration) {
    return new DrudeLangevinKernel(std::move(integration));
}

} // namespace fastnb
