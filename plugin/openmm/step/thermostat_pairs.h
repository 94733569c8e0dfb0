// Finds the pairs of particles whose relative motion an integrator treats apart, before it is initialized.
#pragma once

#include <openmm/NoseHooverIntegrator.h>
#include <openmm/System.h>

#include <optional>

namespace fastnb {

using ParticlePairs = std::vector<std::pair<int, int>>;

// Those of a CompoundIntegrator, or the integrator itself.
std::vector<const OpenMM::Integrator *> partsOf(const OpenMM::Integrator &integrator);

ParticlePairs pairsOf(const OpenMM::NoseHooverIntegrator &integrator, int thermostat,
                      const OpenMM::System &system);
// Nothing if two parts of it have different pairs.
std::optional<ParticlePairs> pairsOf(const OpenMM::Integrator &integrator, const OpenMM::System &system);

} // namespace fastnb
