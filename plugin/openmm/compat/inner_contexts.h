// Nothing marks the inner Context of a CustomCVForce, and an ATMForce keeps its two to itself.
#pragma once

#include <openmm/VerletIntegrator.h>
#include <openmm/internal/ATMForceImpl.h>
#include <openmm/internal/ContextImpl.h>

#include <array>
#include <cstdint>
#include <typeinfo>

namespace fastnb {

inline std::uintptr_t bytesBetween(const void *first, const void *second) {
    return reinterpret_cast<std::uintptr_t>(second) - reinterpret_cast<std::uintptr_t>(first);
}

// As both kinds of inner Context have it. No molecule could take such a step.
inline bool hasIdleIntegrator(OpenMM::ContextImpl &context) {
    const OpenMM::Integrator &integrator = context.getIntegrator();
    return typeid(integrator) == typeid(OpenMM::VerletIntegrator) && integrator.getStepSize() == 1;
}

// Both are members of its Impl, where the integrator follows the System.
inline bool isInsideCustomCVForce(OpenMM::ContextImpl &context) {
    return bytesBetween(&context.getSystem(), &context.getIntegrator()) == sizeof(OpenMM::System) &&
           hasIdleIntegrator(context);
}

// An explicit instantiation may name private members.
template <auto first, auto second> struct ATMAccess {
    friend std::array<OpenMM::Context *, 2> innerContextsIn(const OpenMM::ATMForceImpl &impl) {
        return {impl.*first, impl.*second};
    }
};
template struct ATMAccess<&OpenMM::ATMForceImpl::innerContext0, &OpenMM::ATMForceImpl::innerContext1>;

// In the order of its states.
std::array<OpenMM::Context *, 2> innerContextsIn(const OpenMM::ATMForceImpl &impl);

} // namespace fastnb
