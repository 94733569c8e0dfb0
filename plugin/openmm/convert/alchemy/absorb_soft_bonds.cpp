#include "openmm/convert/alchemy/absorb_soft_bonds.h"

#include "openmm/convert/alchemy/absorb_soft_pairs.h"
#include "openmm/convert/alchemy/soft_core_verifier.h"
#include "openmm/convert/pairs/absorb_bonds.h"

#include <utility>

namespace fastnb {
namespace {

constexpr const char *OTHER_ENERGY =
    "its energy is not the soft core of the other pairs between its particles";

using Fits = std::map<int, SigmaEpsilon>; // by kind

bool isInGroupOf(const Bonds &bonds, const FastNonbondedForce &host, const NamedCoupling &coupling) {
    return bonds.force.getForceGroup() ==
           (coupling.group == DIRECT_GROUP ? host.getForceGroup() : coupling.group);
}

// Empty unless each of the kinds has the coupling's energy.
Fits fitKinds(Bonds &bonds, const std::set<int> &kinds, const FastNonbondedForce &host,
              const NamedCoupling &coupling) {
    SoftCoreVerifier verifier(bonds.energyOf(*kinds.begin()), coupling, defaultsOf(host), FARTHEST_DISTANCE,
                              kinds.size());
    Fits fits;
    bool needsExample = true;
    for (const int kind : kinds) {
        const std::optional<SigmaEpsilon> pair = fitAtFullStrength(bonds.energyOf(kind), coupling);
        if (!pair || !verifier.matches(*pair))
            return {};
        if (pair->epsilon != 0 && std::exchange(needsExample, false) && !verifier.matchesThroughout(*pair))
            return {};
        fits[kind] = *pair;
    }
    return fits;
}

void checkEmpty(Bonds &bonds, const FastNonbondedForce &host) {
    for (const NamedCoupling &coupling : additionsOf(host).couplings) {
        const Fits fits = isInGroupOf(bonds, host, coupling) ? fitKinds(bonds, {0}, host, coupling) : Fits();
        if (!fits.empty() && fits.at(0).epsilon != 0)
            return;
    }
    throw Refusal(OTHER_ENERGY);
}

std::map<const NamedCoupling *, Fits> fitBonds(Bonds &bonds, const FastNonbondedForce &host) {
    std::map<const NamedCoupling *, std::set<int>> kinds;
    for (const Bonds::Bond &bond : bonds.list)
        kinds[couplingOf(host, bond.particles.first, bond.particles.second)].insert(bond.kind);
    if (kinds.count(nullptr) > 0)
        throw Refusal("some of its pairs are outside the soft cores' interaction groups");

    std::map<const NamedCoupling *, Fits> fits;
    for (const NamedCoupling &coupling : additionsOf(host).couplings) {
        if (kinds.count(&coupling) == 0)
            continue;
        fits[&coupling] = fitKinds(bonds, kinds[&coupling], host, coupling);
        if (fits[&coupling].empty())
            throw Refusal(OTHER_ENERGY);
        if (!isInGroupOf(bonds, host, coupling))
            throw Refusal("its force group is not that of the other pairs between its particles");
        const std::string &scale = coupling.globals[KNOB_SCALE];
        if (derivativesOf(host).count(scale) > derivativesOf(bonds.force).count(scale))
            throw Refusal("it lacks the derivative by " + scale + " that the other pairs have");
    }
    return fits;
}

} // namespace

std::unique_ptr<FastNonbondedForce> mergeSoftBonds(const FastNonbondedForce &host, Bonds &bonds) {
    for (const std::string &name : derivativesOf(bonds.force))
        if (derivativesOf(host).count(name) == 0)
            throw Refusal("it has a derivative by " + name + " that the other pairs lack");
    auto merged = bonds.list.empty() ? std::make_unique<FastNonbondedForce>(host) : copyForBonds(host, bonds);
    declareGlobals(bonds.force, *merged);
    if (bonds.list.empty()) {
        checkEmpty(bonds, *merged);
        return merged;
    }

    const std::vector<int> exceptions = exceptionsOf(bonds, *merged);
    const std::set<int> varying = exceptionsWithLennardJonesOffsets(*merged);
    const auto fits = fitBonds(bonds, *merged);
    for (size_t i = 0; i < exceptions.size(); i++) {
        const ExceptionEntry entry(*merged, exceptions[i]);
        const SigmaEpsilon pair =
            fits.at(couplingOf(*merged, entry.first, entry.second)).at(bonds.list[i].kind);
        if (pair.epsilon == 0)
            continue;
        // Two soft cores do not add up to one.
        if (entry.epsilon != 0 || varying.count(exceptions[i]) > 0)
            throw Refusal("one of its pairs has other Lennard-Jones terms too");
        merged->setExceptionParameters(exceptions[i], entry.first, entry.second, entry.chargeProduct,
                                       agree(pair.sigma, entry.sigma) ? entry.sigma : pair.sigma,
                                       pair.epsilon);
    }
    return merged;
}

} // namespace fastnb
