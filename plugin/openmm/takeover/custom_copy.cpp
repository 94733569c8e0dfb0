#include "openmm/takeover/custom_copy.h"

#include "openmm/compat/tabulated_functions.h"
#include "openmm/takeover/edits.h"

using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

void assignTables(CustomNonbondedForce &to, const CustomNonbondedForce &from) {
    for (int i = 0; i < to.getNumTabulatedFunctions(); i++)
        assignTable(to.getTabulatedFunction(i), from.getTabulatedFunction(i));
}

bool tablesDiffer(const CustomNonbondedForce &copy, const CustomNonbondedForce &force) {
    for (int i = 0; i < copy.getNumTabulatedFunctions(); i++)
        if (copy.getTabulatedFunction(i).getUpdateCount() != force.getTabulatedFunction(i).getUpdateCount())
            return true;
    return false;
}

} // namespace

std::unique_ptr<CustomNonbondedForce> copyOf(const CustomNonbondedForce &force) {
    auto copy = std::make_unique<CustomNonbondedForce>(force);
    assignTables(*copy, force);
    return copy;
}

std::unique_ptr<CustomNonbondedForce> updatedCopy(const CustomNonbondedForce &copy,
                                                  const CustomNonbondedForce &force, int firstParticle,
                                                  int lastParticle) {
    checkSameCount("particles", copy.getNumParticles(), force.getNumParticles());
    checkSameCount("tabulated functions", copy.getNumTabulatedFunctions(), force.getNumTabulatedFunctions());
    std::unique_ptr<CustomNonbondedForce> updated;
    std::vector<double> before, now;
    for (int i = firstParticle; i <= lastParticle; i++) {
        copy.getParticleParameters(i, before);
        force.getParticleParameters(i, now);
        if (now == before)
            continue;
        checkSameCount("parameters of particle " + std::to_string(i), int(before.size()), int(now.size()));
        if (!updated)
            updated = std::make_unique<CustomNonbondedForce>(copy);
        updated->setParticleParameters(i, now);
    }
    if (!updated && tablesDiffer(copy, force))
        updated = std::make_unique<CustomNonbondedForce>(copy);
    if (updated)
        assignTables(*updated, force);
    return updated;
}

} // namespace fastnb
