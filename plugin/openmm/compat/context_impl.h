// The inside of a Context, which OpenMM means for forces alone.
#pragma once

#include <openmm/Integrator.h>
#include <openmm/NonbondedForce.h>
#include <openmm/internal/ContextImpl.h>

namespace fastnb {

inline OpenMM::ContextImpl &implOf(OpenMM::Context &context) {
    struct Key : OpenMM::NonbondedForce {
        using NonbondedForce::getContextImpl;
    };
    return Key().getContextImpl(context);
}

inline std::vector<std::string> kernelNamesOfIntegrator(OpenMM::ContextImpl &context) {
    struct Key : OpenMM::Integrator {
        using Integrator::getKernelNames;
    };
    return (context.getIntegrator().*&Key::getKernelNames)();
}

// An evaluation of no force group is the only way to learn whether positions were ever set.
inline void checkHasPositions(OpenMM::ContextImpl &context) {
    context.calcForcesAndEnergy(false, false, 0);
}

} // namespace fastnb
