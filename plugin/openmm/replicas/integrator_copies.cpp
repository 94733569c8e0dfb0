#include "openmm/replicas/integrator_copies.h"

#include "openmm/compat/drude_wall.h"
#include "openmm/compat/integrator_seed.h"
#include "openmm/support/error.h"

#include <openmm/AndersenThermostat.h>
#include <openmm/CompoundIntegrator.h>
#include <openmm/serialization/SerializationProxy.h>

#include <cstdint>
#include <limits>
#include <random>

using OpenMM::Integrator;
using OpenMM::SerializationNode;
using OpenMM::SerializationProxy;

namespace fastnb {
namespace {

// No base class has the seed, but every integrator stores it under this name.
constexpr const char *SEED = "randomSeed";

int findSeed(const SerializationNode &node) {
    int seed = node.getIntProperty(SEED, 0);
    for (const SerializationNode &child : node.getChildren())
        seed = seed != 0 ? seed : findSeed(child);
    return seed;
}

// A copy, since OpenMM 8.6 ignores a property that is set again. All parts of a CompoundIntegrator need one
// seed.
SerializationNode withSeed(const SerializationNode &node, int seed) {
    SerializationNode copy;
    copy.setName(node.getName());
    for (const auto &[name, value] : node.getProperties())
        copy.setStringProperty(name, name == SEED ? std::to_string(seed) : value);
    for (const SerializationNode &child : node.getChildren())
        copy.getChildren().push_back(withSeed(child, seed));
    return copy;
}

// Positive, and distinct for all indices, since the modulus is prime.
int seedAt(int firstSeed, int index) {
    constexpr std::int64_t MODULUS = std::numeric_limits<int>::max(), STRIDE = 1327217885;
    return int(1 + (firstSeed + STRIDE * index) % MODULUS);
}

// People number the seeds of repeated runs, and no two of those should share a replica's noise.
int scrambled(std::uint32_t seed) {
    return int(std::mt19937(seed)() >> 1U | 1U);
}

bool hasAndersenThermostat(const OpenMM::System &system) {
    bool found = false;
    for (int i = 0; i < system.getNumForces(); i++)
        if (const auto *const thermostat =
                dynamic_cast<const OpenMM::AndersenThermostat *>(&system.getForce(i))) {
            if (thermostat->getRandomNumberSeed() != 0)
                throw Error(FASTNB_INVALID,
                            "the System's AndersenThermostat has a fixed seed, which would give "
                            "all its Contexts the same noise; set it to 0");
            found = true;
        }
    return found;
}

const SerializationProxy &proxyOf(const Integrator &integrator) {
    return SerializationProxy::getProxy(typeid(integrator));
}

// Serialization drops the force groups before OpenMM 8.6.
void restoreUnserialized(const Integrator &original, Integrator &copy) {
    if (const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(&original)) {
        for (int i = 0; i < compound->getNumIntegrators(); i++)
            restoreUnserialized(compound->getIntegrator(i),
                                static_cast<OpenMM::CompoundIntegrator &>(copy).getIntegrator(i));
        return;
    }
    copy.setIntegrationForceGroups(original.getIntegrationForceGroups());
    copyDrudeWall(original, copy);
}

} // namespace

IntegratorCopies::IntegratorCopies(const OpenMM::System &system, const Integrator &original)
    : original(original) {
    try {
        proxyOf(original).serialize(&original, node);
    } catch (const OpenMM::OpenMMException &error) {
        throw Error(FASTNB_UNSUPPORTED, std::string("OpenMM can't copy this integrator: ") + error.what());
    }
    // A GPU refuses an integrator whose seed differs from the thermostat's.
    if (hasAndersenThermostat(system))
        return;
    const int seed = findSeed(node);
    isUnseeded = seed == 0;
    firstSeed = scrambled(isUnseeded ? std::random_device()() : std::uint32_t(seed));
    if (isUnseeded && seedOf(*make(0)) == 0) // since we could not renew it
        firstSeed = 0;
}

std::unique_ptr<Integrator> IntegratorCopies::make(int index) const {
    const SerializationNode seeded = withSeed(node, firstSeed == 0 ? 0 : seedAt(firstSeed, index));
    std::unique_ptr<Integrator> copy(static_cast<Integrator *>(proxyOf(original).deserialize(seeded)));
    restoreUnserialized(original, *copy);
    return copy;
}

int seedOf(Integrator &copy) {
    int seed = 0;
    visitSeeded(copy, [&](auto &part) { seed = part.getRandomNumberSeed(); });
    return seed;
}

void renewSeed(Integrator &copy) {
    const int seed = seedOf(copy) != 0 ? scrambled(std::random_device()()) : 0;
    visitSeeded(copy, [&](auto &part) { part.setRandomNumberSeed(seed); });
}

} // namespace fastnb
