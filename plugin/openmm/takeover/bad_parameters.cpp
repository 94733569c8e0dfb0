#include "openmm/takeover/bad_parameters.h"

#include "openmm/compat/nonbonded_lists.h"
#include "openmm/force/offsets.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace fastnb {
namespace {

using Defaults = std::map<std::string, double>;

bool isAnyBad(std::vector<ParticleRow> rows, const std::vector<OffsetEntry> &offsets,
              const Defaults &defaults) {
    for (const OffsetEntry &offset : offsets) {
        ParticleRow &row = rows[offset.target];
        const double value = defaults.at(offset.parameter);
        row = {row.charge + value * offset.charge, row.sigma + value * offset.sigma,
               row.epsilon + value * offset.epsilon};
    }
    return std::any_of(rows.begin(), rows.end(), [](const ParticleRow &row) {
        return !std::isfinite(row.charge + row.sigma + row.epsilon) || row.epsilon < 0;
    });
}

} // namespace

bool hasBadParameter(const OpenMM::NonbondedForce &force) {
    Defaults defaults;
    for (int i = 0; i < force.getNumGlobalParameters(); i++)
        defaults[force.getGlobalParameterName(i)] = force.getGlobalParameterDefaultValue(i);
    std::vector<ParticleRow> exceptions(force.getNumExceptions());
    std::transform(exceptionRowsOf(force), exceptionRowsOf(force) + exceptions.size(), exceptions.begin(),
                   [](const ExceptionRow &row) {
                       return ParticleRow{row.chargeProduct, row.sigma, row.epsilon};
                   });
    const ParticleRow *const particles = particleRowsOf(force);
    return isAnyBad({particles, particles + force.getNumParticles()}, particleOffsetsOf(force), defaults) ||
           isAnyBad(std::move(exceptions), exceptionOffsetsOf(force), defaults);
}

} // namespace fastnb
