#include "openmm/step/andersen.h"

#include <openmm/internal/AndersenThermostatImpl.h>
#include <openmm/reference/SimTKOpenMMRealType.h>

#include <array>
#include <utility>

using OpenMM::AndersenThermostat;

namespace fastnb {
namespace {

// The collisions are an update of their own, which joins the plan of the step that follows.
class AndersenKernel : public OpenMM::ApplyAndersenThermostatKernel {
public:
    explicit AndersenKernel(std::shared_ptr<Integration> given)
        : ApplyAndersenThermostatKernel(Name(), given->device.context.getPlatform()),
          integration(std::move(given)),
          stock(integration->device.createStock<ApplyAndersenThermostatKernel>()),
          collisions(*integration, {"andersen", nullptr, COLLISION_VALUES, 1, false, true, false, 0, 0}) {}

    // OpenMM's kernel seeds its generator, from which ours starts.
    void initialize(const OpenMM::System &system, const AndersenThermostat &thermostat) override {
        stock->initialize(system, thermostat);
        integration->device.noteCollisions();
        roles.resize(system.getNumParticles());
        int role = 0;
        for (const std::vector<int> &joined : OpenMM::AndersenThermostatImpl::calcParticleGroups(system)) {
            for (const int atom : joined)
                roles[atom] = role;
            role++;
        }
    }

    void execute(OpenMM::ContextImpl &context) override {
        if (!integration->device.fusion().owns_velocities)
            return stock->execute(context);
        if (!roles.empty()) {
            collisions.setExtras({roles.data(), {}, {}, nullptr, nullptr});
            roles = {};
        }
        const IntegratorSettings settings = {context.getIntegrator().getStepSize(), 0,
                                             context.getParameter(AndersenThermostat::CollisionFrequency()),
                                             BOLTZ * context.getParameter(AndersenThermostat::Temperature()),
                                             0};
        std::array<double, COLLISION_VALUES> values = {};
        collision_values(&settings, values.data());
        collisions.run(values.data(), Forces::None);
    }

private:
    const std::shared_ptr<Integration> integration;
    const std::unique_ptr<ApplyAndersenThermostatKernel> stock;
    Integration::Program collisions;
    std::vector<int> roles; // until the first step
};

} // namespace

OpenMM::KernelImpl *createAndersenKernel(std::shared_ptr<Integration> integration) {
    return new AndersenKernel(std::move(integration));
}

} // namespace fastnb
