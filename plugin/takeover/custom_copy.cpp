#include "takeover/custom_copy.h"

#include "takeover/edits.h"

using OpenMM::CustomNonbondedForce;
using OpenMM::TabulatedFunction;

namespace fastnb {
namespace {

template <class Kind> void assignIfItIs(TabulatedFunction &to, const TabulatedFunction &from) {
    if (auto *const target = dynamic_cast<Kind *>(&to))
        *target = dynamic_cast<const Kind &>(from);
}

template <class... Kinds> void assignAs(TabulatedFunction &to, const TabulatedFunction &from) {
    (assignIfItIs<Kinds>(to, from), ...);
}

// OpenMM's own copy of a table loses its periodicity and its count of updates.
void assignTables(CustomNonbondedForce &to, const CustomNonbondedForce &from) {
    using namespace OpenMM;
    for (int i = 0; i < to.getNumTabulatedFunctions(); i++)
        assignAs<Continuous1DFunction, Continuous2DFunction, Continuous3DFunction, Discrete1DFunction,
                 Discrete2DFunction, Discrete3DFunction>(to.getTabulatedFunction(i),
                                                         from.getTabulatedFunction(i));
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
