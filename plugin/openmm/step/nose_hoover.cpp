#include "openmm/step/nose_hoover.h"

#include "openmm/compat/drude.h"
#include "openmm/step/chain_states.h"
#include "openmm/step/integrators.h"
#include "openmm/step/thermostat_pairs.h"

#include <openmm/reference/SimTKOpenMMRealType.h>

#include <array>
#include <cmath>
#include <set>
#include <utility>

using OpenMM::ContextImpl;
using OpenMM::NoseHooverChain;
using OpenMM::NoseHooverIntegrator;

namespace fastnb {
namespace {

constexpr int MOST_THERMOSTATS = 256; // each costs every block of an update a sum

ChainShape shapeOf(const NoseHooverIntegrator &integrator, int thermostat) {
    const NoseHooverChain &chain = integrator.getThermostat(thermostat);
    return {2 * integrator.getNumThermostats(), chain.getChainLength(), chain.getNumMultiTimeSteps(),
            chain.getNumYoshidaSuzukiTimeSteps()};
}

// An empty thermostat will get all particles with a mass.
std::string refusalOfMembers(const NoseHooverIntegrator &integrator, int thermostat,
                             const OpenMM::System &system) {
    const NoseHooverChain &chain = integrator.getThermostat(thermostat);
    const std::vector<int> &atoms = chain.getThermostatedAtoms();
    const ParticlePairs pairs = pairsOf(integrator, thermostat, system);
    std::set<int> members(atoms.begin(), atoms.end());
    for (const auto &[first, second] : pairs)
        members.insert({first, second});
    if (members.size() != atoms.size() + 2 * pairs.size())
        return "a thermostat names a particle twice";
    bool hasAtoms = !atoms.empty();
    for (int atom = 0; chain.getThermostatedPairs().empty() && !hasAtoms && atom < system.getNumParticles();
         atom++)
        hasAtoms = system.getParticleMass(atom) > 0 && members.count(atom) == 0;
    return hasAtoms ? "" : "a thermostat has no particle outside its pairs";
}

std::string refusalOf(const NoseHooverIntegrator &integrator, const OpenMM::System &system) {
    const bool isDrude = isOfClass(typeid(integrator), "DrudeNoseHooverIntegrator");
    if (!isDrude && typeid(integrator) != typeid(NoseHooverIntegrator))
        return "an integrator is of a class that fastnb does not know";
    if (isDrude && !drudePairsOf(system))
        return "the DrudeForce is inside another Force";
    const int count = integrator.getNumThermostats();
    if (count == 0 || count > MOST_THERMOSTATS)
        return "it has no thermostat, or more than " + std::to_string(MOST_THERMOSTATS);
    const ChainShape first = shapeOf(integrator, 0);
    if (first.length > LONGEST_CHAIN)
        return "a chain has more than " + std::to_string(LONGEST_CHAIN) + " beads";
    for (int i = 0; i < count; i++) {
        const ChainShape shape = shapeOf(integrator, i);
        if (shape.length != first.length || shape.parts != first.parts || shape.stages != first.stages)
            return "its chains differ in their lengths or their substeps";
        if (std::string refusal = refusalOfMembers(integrator, i, system); !refusal.empty())
            return refusal;
    }
    return "";
}

// Of a thermostat's two chains.
std::array<ChainSettings, 2> settingsOf(const NoseHooverChain &chain, double stepSize) {
    return {{{double(chain.getNumDegreesOfFreedom()), BOLTZ * chain.getTemperature(),
              chain.getCollisionFrequency(), stepSize},
             {3 * double(chain.getThermostatedPairs().size()), BOLTZ * chain.getRelativeTemperature(),
              chain.getRelativeCollisionFrequency(), stepSize}}};
}

// A step is two updates, with the chains' kernel between them.
class NoseHooverKernel : public OpenMM::IntegrateNoseHooverStepKernel {
public:
    explicit NoseHooverKernel(std::shared_ptr<Integration> given)
        : IntegrateNoseHooverStepKernel(Name(), given->device.context.getPlatform()),
          integration(std::move(given)), device(integration->device), chains(device),
          kick(*integration, {"nose_hoover_kick", nullptr, INTEGRATOR_VALUES, 0, true, true, false, 1, 0}),
          energies(*integration, {"nose_hoover_energies", nullptr, 0, 0, false, false, false, 0, 0}),
          totalEnergy(*integration, kineticEnergyCode(false)) {}

    // The thermostats get their particles only after this.
    void initialize(const OpenMM::System & /*system*/, const NoseHooverIntegrator &integrator) override {
        integration->initialize(std::nullopt);
        owner = &integrator;
        shape = shapeOf(integrator, 0);
        values.resize(WALL_ENERGY_ROOTS + integrator.getNumThermostats());
        move.emplace(*integration,
                     UpdateCode{"nose_hoover_move", nullptr, int(values.size()), 0, false, true, false, 1, 0},
                     true);
        device.assignments[&integrator] = {Route::Own, "three kernels move the atoms and the chains", ""};
        device.countOwnIntegrator();
    }

    void execute(ContextImpl & /*context*/, const NoseHooverIntegrator &integrator) override {
        prepare();
        if (!firstStepSize) {
            kick.setExtras(chains_extras(chains.get(), roles.data(), true));
            move.value().setExtras(chains_extras(chains.get(), roles.data(), false));
            firstStepSize = integrator.getStepSize();
        }
        std::vector<ChainSettings> settings;
        for (int i = 0; i < integrator.getNumThermostats(); i++)
            for (const ChainSettings &each : settingsOf(integrator.getThermostat(i), *firstStepSize))
                settings.push_back(each);
        device.call(chains_set, chains.get(), settings.data());
        if (!areOnDevice)
            sendBeads();
        const IntegratorSettings motion = {integrator.getStepSize(), integrator.getConstraintTolerance(), 0,
                                           0, 0};
        integrator_values(&motion, values.data());
        values[WALL_DISTANCE] = integrator.getMaximumPairDistance();
        kick.run(values.data(), Forces::Latest);
        move.value().run(values.data(), Forces::None);
        integration->endStep(motion.step_size);
    }

    double computeKineticEnergy(ContextImpl & /*context*/,
                                const NoseHooverIntegrator & /*integrator*/) override {
        totalEnergy.run(nullptr, Forces::None);
        return totalEnergy.sum();
    }

    std::pair<double, double> computeMaskedKineticEnergy(ContextImpl & /*context*/,
                                                         const NoseHooverChain &chain,
                                                         bool /*downloadValue*/) override {
        prepare();
        if (!hasSummed)
            energies.setExtras(chains_extras(chains.get(), roles.data(), false));
        hasSummed = true;
        energies.run(nullptr, Forces::None);
        std::vector<double> sums(shape.count);
        device.call(chains_get_kinetic_energies, chains.get(), sums.data());
        const size_t first = 2 * size_t(chain.getChainID());
        return {sums.at(first), sums.at(first + 1)};
    }

    double computeHeatBathEnergy(ContextImpl & /*context*/, const NoseHooverChain &chain) override {
        const ChainStates states = presentStates();
        double sum = 0;
        int index = 2 * chain.getChainID();
        for (const ChainSettings &settings : settingsOf(chain, 0))
            if (const auto found = states.find(index++);
                found != states.end() && int(found->second.size()) == shape.length)
                sum += chain_energy(&settings, found->second.data(), shape.length);
        return sum;
    }

    // Only OpenMM's own kernel calls these two, on itself.
    std::pair<double, double> propagateChain(ContextImpl & /*context*/, const NoseHooverChain & /*chain*/,
                                             std::pair<double, double> /*energies*/,
                                             double /*time*/) override {
        throw Error(FASTNB_UNSUPPORTED, "a Nose-Hoover chain moves only within a step");
    }
    void scaleVelocities(ContextImpl & /*context*/, const NoseHooverChain & /*chain*/,
                         std::pair<double, double> /*factors*/) override {
        throw Error(FASTNB_UNSUPPORTED, "a Nose-Hoover chain scales the velocities only within a step");
    }

    void createCheckpoint(ContextImpl & /*context*/, std::ostream &stream) const override {
        writeCheckpoint(presentStates(), device.config()->precision, stream);
    }
    void loadCheckpoint(ContextImpl & /*context*/, std::istream &stream) override {
        keep(readCheckpoint(device.config()->precision, stream));
    }
    void getChainStates(ContextImpl & /*context*/, BeadLists &positions,
                        BeadLists &velocities) const override {
        splitIntoLists(presentStates(), positions, velocities);
    }
    void setChainStates(ContextImpl & /*context*/, const BeadLists &positions,
                        const BeadLists &velocities) override {
        keep(joinLists(positions, velocities));
    }

private:
    void prepare() {
        if (2 * owner->getNumThermostats() != shape.count)
            throw Error(FASTNB_INVALID,
                        "a thermostat was added after the Context was made; call reinitialize");
        if (chains.get() != nullptr)
            return;
        roles.assign(device.compute().getNumAtoms(), NO_ROLE);
        for (int i = 0; i < owner->getNumThermostats(); i++) {
            const NoseHooverChain &chain = owner->getThermostat(i);
            for (const int atom : chain.getThermostatedAtoms())
                roles.at(atom) = THERMOSTAT_ROLE(i, 0);
            for (const auto &[first, second] : chain.getThermostatedPairs())
                roles.at(first) = roles.at(second) = THERMOSTAT_ROLE(i, 1);
        }
        // The wall keeps the temperature that the Context was made with.
        for (const auto &[first, second, temperature] : owner->getAllThermostatedPairs())
            values[WALL_ENERGY_ROOTS + FIRST_CHAIN_OF(roles[first]) / 2] = std::sqrt(BOLTZ * temperature);
        chains.create(chains_create, integration->updater(), &shape);
    }

    bool hasMembers(int chain) const {
        return chain % 2 == 0 || !owner->getThermostat(chain / 2).getThermostatedPairs().empty();
    }

    void keep(ChainStates given) {
        keptStates = std::move(given);
        areOnDevice = false;
    }

    // A chain that has come with another length starts anew.
    void sendBeads() {
        std::vector<Bead> beads(size_t(shape.count) * shape.length);
        for (const auto &[chain, kept] : keptStates)
            if (chain < shape.count && int(kept.size()) == shape.length)
                std::copy(kept.begin(), kept.end(), beads.begin() + ptrdiff_t(chain) * shape.length);
        device.call(chains_set_beads, chains.get(), beads.data());
        areOnDevice = true;
    }

    ChainStates presentStates() const {
        ChainStates states = keptStates;
        if (!areOnDevice)
            return states;
        std::vector<Bead> beads(size_t(shape.count) * shape.length);
        device.call(chains_get_beads, chains.get(), beads.data());
        for (int chain = 0; chain < shape.count; chain++)
            if (const auto first = beads.begin() + ptrdiff_t(chain) * shape.length; hasMembers(chain))
                states[chain].assign(first, first + shape.length);
        return states;
    }

    const std::shared_ptr<Integration> integration;
    StepDevice &device;
    const NoseHooverIntegrator *owner = nullptr;
    ChainShape shape = {};
    OnDevice<Chains, chains_destroy> chains;
    Integration::Program kick, energies, totalEnergy;
    std::optional<Integration::Program> move;
    std::vector<int> roles;
    std::vector<double> values;
    std::optional<double> firstStepSize; // which the chains keep, as on OpenMM's GPU platforms
    ChainStates keptStates;              // as they were last given
    bool areOnDevice = false, hasSummed = false;
};

} // namespace

std::string noseHooverRefusal(ContextImpl &context) {
    for (const OpenMM::Integrator *const part : partsOf(context.getIntegrator()))
        if (const auto *const integrator = dynamic_cast<const NoseHooverIntegrator *>(part))
            if (std::string refusal = refusalOf(*integrator, context.getSystem()); !refusal.empty())
                return refusal;
    return "";
}

OpenMM::KernelImpl *createNoseHooverKernel(std::shared_ptr<Integration> integration) {
    return new NoseHooverKernel(std::move(integration));
}

} // namespace fastnb
