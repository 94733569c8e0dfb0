// On a GPU all forces add their energy's derivatives to one table, with a column for each parameter. Two of
// them compile its width in when they are initialized, and write to the wrong columns if it grows later.
#pragma once

#include <openmm/CustomCentroidBondForce.h>
#include <openmm/CustomGBForce.h>
#include <openmm/internal/ContextImpl.h>

namespace fastnb {

inline bool fixesDerivativeStride(const OpenMM::Force &force) {
    if (const auto *const centroids = dynamic_cast<const OpenMM::CustomCentroidBondForce *>(&force))
        return centroids->getNumEnergyParameterDerivatives() > 0;
    const auto *const solvent = dynamic_cast<const OpenMM::CustomGBForce *>(&force);
    return solvent != nullptr && solvent->getNumEnergyParameterDerivatives() > 0;
}

// A name that has a column already keeps it.
template <class PlatformData>
void addDerivativeColumn(OpenMM::ContextImpl &context, const std::string &name) {
    for (auto *const compute : static_cast<PlatformData *>(context.getPlatformData())->contexts)
        compute->addEnergyParameterDerivative(name);
}

} // namespace fastnb
