// Reads the objects of OpenMM's Drude plugin. This library does not link that one, which has their type
// information and most of their methods.
#pragma once

#include <openmm/DrudeLangevinIntegrator.h>
#include <openmm/Force.h>
#include <openmm/OpenMMException.h>
#include <openmm/System.h>
#include <openmm/serialization/SerializationNode.h>
#include <openmm/serialization/SerializationProxy.h>

#include <optional>
#include <typeinfo>

namespace fastnb {

// Empty for a class that can't be serialized, such as most subclasses in C++.
inline std::string serializedName(const std::type_info &type) try {
    return OpenMM::SerializationProxy::getProxy(type).getTypeName();
} catch (const OpenMM::OpenMMException &) {
    return "";
}

inline bool isOfClass(const std::type_info &type, const std::string &name) {
    return serializedName(type) == name;
}

// Each Drude particle and its parent. Nothing unless the System itself has one DrudeForce.
inline std::optional<std::vector<std::pair<int, int>>> drudePairsOf(const OpenMM::System &system) {
    std::vector<const OpenMM::Force *> found;
    for (int i = 0; i < system.getNumForces(); i++)
        if (const OpenMM::Force &force = system.getForce(i); isOfClass(typeid(force), "DrudeForce"))
            found.push_back(&force);
    if (found.size() != 1)
        return std::nullopt;
    const OpenMM::Force &force = *found[0];
    OpenMM::SerializationNode node;
    OpenMM::SerializationProxy::getProxy(typeid(force)).serialize(&force, node);
    std::vector<std::pair<int, int>> pairs;
    for (const OpenMM::SerializationNode &particle : node.getChildNode("Particles").getChildren())
        pairs.emplace_back(particle.getIntProperty("p"), particle.getIntProperty("p1"));
    return pairs;
}

struct DrudeSettings {
    double temperature, friction, drudeTemperature, drudeFriction, wallDistance;
    int seed;
};

DrudeSettings settingsOf(const OpenMM::DrudeLangevinIntegrator &integrator);

} // namespace fastnb
