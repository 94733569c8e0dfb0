// OpenMM leaves a Drude integrator's hard wall out when it serializes one. The accessors are in the Drude
// plugin's library, which this one does not link.
#pragma once

#include <openmm/DrudeIntegrator.h>
#include <openmm/serialization/SerializationProxy.h>

namespace fastnb {

// Both are of one class.
inline void copyDrudeWall(const OpenMM::Integrator &from, OpenMM::Integrator &to) {
    using OpenMM::DrudeIntegrator;
    struct Key : DrudeIntegrator {
        using DrudeIntegrator::maxDrudeDistance;
    };
    if (OpenMM::SerializationProxy::getProxy(typeid(from)).getTypeName() == "DrudeLangevinIntegrator")
        reinterpret_cast<DrudeIntegrator &>(to).*&Key::maxDrudeDistance =
            reinterpret_cast<const DrudeIntegrator &>(from).*&Key::maxDrudeDistance;
}

} // namespace fastnb
