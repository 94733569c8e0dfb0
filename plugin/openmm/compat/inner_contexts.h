// Nothing marks the inner Contexts of a CustomCVForce or an ATMForce, but their Systems are members of its
// Impl.
#pragma once

#include <openmm/VerletIntegrator.h>
#include <openmm/internal/ATMForceImpl.h>
#include <openmm/internal/ContextImpl.h>

#include <cstdint>
#include <typeinfo>

namespace fastnb {

inline std::uintptr_t bytesBetween(const void *first, const void *second) {
    return reinterpret_cast<std::uintptr_t>(second) - reinterpret_cast<std::uintptr_t>(first);
}

// There the integrator follows the System.
inline bool isInsideCustomCVForce(OpenMM::ContextImpl &context) {
    const OpenMM::Integrator &integrator = context.getIntegrator();
    return bytesBetween(&context.getSystem(), &integrator) == sizeof(OpenMM::System) &&
           typeid(integrator) == typeid(OpenMM::VerletIntegrator) && integrator.getStepSize() == 1;
}

// A Context that failed to initialize is never destroyed, and anything may now lie where its System was.
inline bool isInside(OpenMM::ContextImpl &context, const OpenMM::ATMForceImpl &transfer) {
    return bytesBetween(&transfer, &context.getSystem()) < sizeof transfer &&
           bytesBetween(&transfer, &context.getIntegrator()) < sizeof transfer;
}

// Orders an ATMForce's two Contexts as its states.
inline bool isEarlierState(const OpenMM::ContextImpl *first, const OpenMM::ContextImpl *second) {
    return &first->getSystem() < &second->getSystem();
}

} // namespace fastnb
