#include "openmm/step/thermostat_pairs.h"

#include "openmm/compat/drude.h"

#include <openmm/CompoundIntegrator.h>

namespace fastnb {
namespace {

ParticlePairs pairsOfPart(const OpenMM::Integrator &part, const OpenMM::System &system) {
    if (isOfClass(typeid(part), "DrudeLangevinIntegrator"))
        return drudePairsOf(system).value_or(ParticlePairs());
    ParticlePairs pairs;
    const auto *const noseHoover = dynamic_cast<const OpenMM::NoseHooverIntegrator *>(&part);
    for (int i = 0; noseHoover != nullptr && i < noseHoover->getNumThermostats(); i++) {
        const ParticlePairs more = pairsOf(*noseHoover, i, system);
        pairs.insert(pairs.end(), more.begin(), more.end());
    }
    return pairs;
}

} // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as they are nested
std::vector<const OpenMM::Integrator *> partsOf(const OpenMM::Integrator &integrator) {
    const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(&integrator);
    if (compound == nullptr)
        return {&integrator};
    std::vector<const OpenMM::Integrator *> parts;
    for (int i = 0; i < compound->getNumIntegrators(); i++)
        for (const OpenMM::Integrator *const part : partsOf(compound->getIntegrator(i)))
            parts.push_back(part);
    return parts;
}

ParticlePairs pairsOf(const OpenMM::NoseHooverIntegrator &integrator, int thermostat,
                      const OpenMM::System &system) {
    const OpenMM::NoseHooverChain &chain = integrator.getThermostat(thermostat);
    const bool takesAll = chain.getThermostatedAtoms().empty() && chain.getThermostatedPairs().empty();
    return takesAll && isOfClass(typeid(integrator), "DrudeNoseHooverIntegrator")
               ? drudePairsOf(system).value_or(ParticlePairs())
               : chain.getThermostatedPairs();
}

std::optional<ParticlePairs> pairsOf(const OpenMM::Integrator &integrator, const OpenMM::System &system) {
    ParticlePairs all;
    for (const OpenMM::Integrator *const part : partsOf(integrator)) {
        ParticlePairs pairs = pairsOfPart(*part, system);
        if (all.empty())
            all = std::move(pairs);
        else if (!pairs.empty() && pairs != all)
            return std::nullopt;
    }
    return all;
}

} // namespace fastnb
