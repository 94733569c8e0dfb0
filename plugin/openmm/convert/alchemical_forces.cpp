#include "openmm/convert/alchemical_forces.h"

#include "openmm/convert/alchemy/absorb_soft_bonds.h"
#include "openmm/convert/alchemy/absorb_soft_pairs.h"
#include "openmm/convert/check/reference_check.h"
#include "openmm/convert/pairs/absorb_bonds.h"

#include <typeinfo>

using OpenMM::CustomBondForce;
using OpenMM::CustomNonbondedForce;

namespace fastnb {
namespace {

using Candidates = std::map<int, std::unique_ptr<SoftPairs>>; // by index in the System

template <class Custom>
const Custom *unabsorbed(const OpenMM::System &system, const Absorption &plan, int index) {
    const OpenMM::Force &force = system.getForce(index);
    const bool isWanted = typeid(force) == typeid(Custom) && !plan.verdicts[index].isAbsorbed;
    return isWanted ? static_cast<const Custom *>(&force) : nullptr;
}

Candidates recognize(const OpenMM::System &system, Absorption &plan) {
    Candidates candidates;
    for (int i = 0; i < system.getNumForces(); i++) {
        const auto *const custom = unabsorbed<CustomNonbondedForce>(system, plan, i);
        if (custom == nullptr || custom->getNumInteractionGroups() == 0)
            continue;
        const auto refusal = refusalOf(
            [&] { candidates.emplace(i, std::make_unique<SoftPairs>(*custom, system.getNumParticles())); });
        plan.verdicts[i].reason = refusal ? "it has interaction groups, and " + *refusal : "";
    }
    return candidates;
}

std::string describe(const NamedCoupling &core) {
    const std::string &scale = core.globals[KNOB_SCALE];
    return scale.empty() ? "as plain Lennard-Jones terms between subsets"
                         : "as a soft core between subsets, scaled by " + scale;
}

// One host's attempt to take the candidates. The plan changes only in its reasons, until all has passed.
class Attempt {
public:
    Attempt(const OpenMM::System &system, Absorption &plan, int host)
        : system(system), plan(plan), host(host) {}

    bool run(const Candidates &candidates) {
        const FastNonbondedForce before(plan.hosts[host].current());
        std::vector<SoftPairs *> agreeing;
        for (const auto &[index, pairs] : candidates) {
            if (const auto refusal = refusalOf([&, &pairs = pairs] { checkSoftAgreement(*pairs, before); })) {
                refuse(index, *refusal);
                continue;
            }
            agreeing.push_back(pairs.get());
            taken[index] = describe(pairs->core);
            parts.pairs.push_back(&pairs->force);
        }
        const auto refusal = refusalOf([&] { merge(before, agreeing); });
        if (!refusal) {
            commit();
            return true;
        }
        for (const auto &[index, how] : taken)
            if (candidates.count(index) > 0)
                refuse(index, *refusal);
        return false;
    }

private:
    // The first host's reason stands.
    void refuse(int index, const std::string &reason) {
        if (plan.verdicts[index].reason.empty())
            plan.verdicts[index].reason = reason;
    }

    void merge(const FastNonbondedForce &before, const std::vector<SoftPairs *> &forces) {
        // Couplings are meant for a few particles; plain pairs of any number are better off where they are.
        if (std::all_of(forces.begin(), forces.end(),
                        [](const SoftPairs *pairs) { return pairs->core.globals[KNOB_SCALE].empty(); }))
            throw Refusal("it has interaction groups, and goes with no soft core that fastnb can take");
        draft = mergeSoftPairs(before, forces);
        for (int i = 0; i < system.getNumForces(); i++)
            if (const auto *const custom = unabsorbed<CustomBondForce>(system, plan, i))
                mergeBondsOf(*custom, i);
        checkOnReference(parts, before, *draft);
    }

    // Bonds that stay do no harm: their exceptions keep an epsilon of zero.
    void mergeBondsOf(const CustomBondForce &custom, int index) {
        const bool isEmpty = custom.getNumBonds() == 0;
        if (!isEmpty && !touchesExceptions(custom, *draft))
            return;
        const auto refusal = refusalOf([&] {
            Bonds bonds(custom);
            draft = mergeSoftBonds(*draft, bonds);
        });
        if (!refusal) {
            taken[index] = isEmpty ? "as global parameters alone, since it has no bonds"
                                   : "as the exceptions between subsets";
            parts.bonds.push_back(&custom);
        } else if (!isEmpty && custom.getNumGlobalParameters() > 0) {
            leftBonds[index] = *refusal;
        }
    }

    // Tools learn from a System's forces which groups there are, and which parameters act in each.
    template <class Custom> void markGroupOf(const Custom &custom) {
        if (custom.getForceGroup() == draft->getForceGroup())
            return;
        std::unique_ptr<CustomBondForce> &marker = plan.groupMarkers[custom.getForceGroup()];
        if (!marker) {
            marker = std::make_unique<CustomBondForce>("0");
            marker->setName("CouplingGroup");
            marker->setForceGroup(custom.getForceGroup());
        }
        for (const auto &[name, value] : defaultsOf(custom))
            if (defaultsOf(*marker).count(name) == 0)
                marker->addGlobalParameter(name, value);
    }

    void commit() {
        for (const CustomNonbondedForce *const custom : parts.pairs)
            markGroupOf(*custom);
        for (const auto &[index, how] : taken)
            plan.verdicts[index] = {true, host, how};
        for (const auto &[index, reason] : leftBonds)
            plan.verdicts[index] = {false, -1, reason, true};
        plan.hosts[host].draft = std::move(draft);
        plan.hosts[host].isChanged = true;
    }

    const OpenMM::System &system;
    Absorption &plan;
    int host;
    std::unique_ptr<FastNonbondedForce> draft;
    CustomForces parts;
    std::map<int, std::string> taken, leftBonds; // by index: how, and why not
};

} // namespace

bool absorbAlchemicalForces(const OpenMM::System &system, Absorption &plan) {
    std::vector<Verdict> earlier = plan.verdicts;
    const Candidates candidates = recognize(system, plan);
    for (size_t host = 0; host < plan.hosts.size() && !candidates.empty(); host++)
        if (Attempt(system, plan, static_cast<int>(host)).run(candidates))
            return true;
    for (const auto &[index, pairs] : candidates) {
        std::string &reason = plan.verdicts[index].reason;
        if (!earlier[index].reason.empty())
            reason = earlier[index].reason; // from before the host had the other forces' couplings
        else if (reason.empty())
            reason = "it has interaction groups, and the System has no NonbondedForce to take them";
    }
    return false;
}

} // namespace fastnb
