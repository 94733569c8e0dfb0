#include "openmm/convert/absorption.h"

#include "openmm/convert/alchemical_forces.h"
#include "openmm/convert/check/reference_check.h"
#include "openmm/convert/pairs/absorb_bonds.h"
#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/force/additions.h"

#include <typeinfo>

using OpenMM::CustomBondForce;
using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr const char *COMPUTES_NOTHING = "its energy is always zero";

std::string describePairs(const FastNonbondedForce &force, const RecognizedPairs &pairs) {
    static constexpr std::array MODIFIERS = {"", ", a potential shift", ", a potential switch",
                                             ", CHARMM's force switch", ", GROMACS's force switch"};
    std::string text = "as Lennard-Jones terms with ";
    if (force.getMixingRule() == FastNonbondedForce::PairTable)
        text += "a table of " + std::to_string(force.getNumTypes()) + " types";
    else
        text += force.getMixingRule() == FastNonbondedForce::Geometric ? "geometric mixing"
                                                                       : "Lorentz-Berthelot mixing";
    text += MODIFIERS.at(pairs.form.modifier);
    if (pairs.hasCorrection)
        text += ", a long-range correction";
    if (pairs.form.coulombCutoff > 0)
        text += ", charges in a reaction field";
    return text;
}

class Planner {
public:
    explicit Planner(OpenMM::System &system) : system(system) {
        plan.verdicts.resize(system.getNumForces());
        for (int i = 0; i < system.getNumForces(); i++) {
            OpenMM::Force &force = system.getForce(i);
            const bool isHost =
                typeid(force) == typeid(NonbondedForce) || typeid(force) == typeid(FastNonbondedForce);
            if (isHost && static_cast<NonbondedForce &>(force).getIncludeDirectSpace())
                plan.hosts.push_back({i, static_cast<NonbondedForce *>(&force), nullptr});
        }
    }

    // One force can make room for another, so this repeats until a second call would find nothing to do.
    Absorption run() {
        while (absorbEach<CustomNonbondedForce>() || absorbEach<CustomBondForce>() ||
               absorbAlchemicalForces(system, plan)) {
        }
        return std::move(plan);
    }

private:
    template <class Custom> bool absorbEach() {
        bool hasAbsorbed = false;
        for (int i = 0; i < system.getNumForces(); i++) {
            const OpenMM::Force &force = system.getForce(i);
            Verdict &verdict = plan.verdicts[i];
            if (typeid(force) != typeid(Custom) || verdict.isAbsorbed || verdict.isFinal)
                continue;
            if (const auto refusal =
                    refusalOf([&] { verdict = absorb(static_cast<const Custom &>(force), i); }))
                verdict.reason = *refusal;
            hasAbsorbed |= verdict.isAbsorbed;
        }
        return hasAbsorbed;
    }

    const FastNonbondedForce &draftOf(int host) {
        Host &entry = plan.hosts[host];
        if (!entry.draft)
            entry.draft = std::make_unique<FastNonbondedForce>(*entry.original);
        return *entry.draft;
    }

    Verdict accept(int host, std::unique_ptr<FastNonbondedForce> draft, std::string how) {
        plan.hosts[host].draft = std::move(draft);
        plan.hosts[host].isChanged = true;
        return {true, host, std::move(how)};
    }

    std::vector<int> hostsWhere(const std::function<bool(const NonbondedForce &)> &holds) const {
        std::vector<int> found;
        for (size_t i = 0; i < plan.hosts.size(); i++)
            if (holds(plan.hosts[i].current()))
                found.push_back(static_cast<int>(i));
        return found;
    }

    std::vector<int> hostsInGroupOf(const OpenMM::Force &force) const {
        return hostsWhere([&](const auto &host) { return host.getForceGroup() == force.getForceGroup(); });
    }

    // The first attempt that succeeds, or else the first refusal. There is at least one host.
    static Verdict tryEach(const std::vector<int> &hosts, const std::function<Verdict(int)> &attempt) {
        std::string reason;
        for (const int host : hosts) {
            try {
                return attempt(host);
            } catch (const Refusal &refusal) {
                if (reason.empty())
                    reason = refusal.what();
            }
        }
        throw Refusal(reason);
    }

    Verdict addHost(const CustomNonbondedForce &custom, const RecognizedPairs &pairs) {
        auto force = replacePairs(custom, pairs);
        checkOnReference(custom, pairs.coefficients, nullptr, *force);
        std::string how = describePairs(*force, pairs);
        plan.hosts.emplace_back();
        return accept(static_cast<int>(plan.hosts.size()) - 1, std::move(force), std::move(how));
    }

    Verdict absorb(const CustomNonbondedForce &custom, int index) {
        if (custom.getNumInteractionGroups() > 0)
            return plan.verdicts[index];
        plan.verdicts[index].isFinal = true;
        const RecognizedPairs pairs = recognizePairs(custom, system.getNumParticles());
        plan.verdicts[index].isFinal = false;

        // The System must stay periodic.
        const auto isPeriodic = [](const NonbondedForce &host) {
            return host.usesPeriodicBoundaryConditions();
        };
        if (pairs.isZero && (!custom.usesPeriodicBoundaryConditions() || !hostsWhere(isPeriodic).empty()))
            return {true, -1, COMPUTES_NOTHING};
        if (plan.hosts.empty())
            return addHost(custom, pairs);
        const std::vector<int> neighbours = hostsInGroupOf(custom);
        if (neighbours.empty())
            return tryEach(hostsWhere([](const auto &) { return true; }), [&](int host) {
                checkAgreement(custom, plan.hosts[host].current());
                return addHost(custom, pairs);
            });
        return tryEach(neighbours, [&](int host) {
            checkAgreement(custom, plan.hosts[host].current());
            auto merged = mergePairs(draftOf(host), pairs);
            checkOnReference(custom, pairs.coefficients, &draftOf(host), *merged);
            std::string how = describePairs(*merged, pairs);
            return accept(host, std::move(merged), std::move(how));
        });
    }

    // An empty force with another energy, such as a restraint, may be waiting for its bonds.
    Verdict dropIfPairEnergy(const CustomBondForce &custom) {
        const auto needsMarker = [&](const NonbondedForce &host) {
            const std::vector<NamedCoupling> &couplings = additionsOf(host).couplings;
            return std::any_of(couplings.begin(), couplings.end(), [&](const NamedCoupling &coupling) {
                return coupling.group == custom.getForceGroup();
            });
        };
        if (custom.getNumGlobalParameters() > 0 || !hostsWhere(needsMarker).empty())
            return {};
        for (const Host &host : plan.hosts)
            if (Bonds(custom).isPairEnergy(host.current().getCutoffDistance()))
                return {true, -1, COMPUTES_NOTHING};
        return {};
    }

    Verdict absorb(const CustomBondForce &custom, int /*index*/) {
        if (custom.getNumBonds() == 0)
            return dropIfPairEnergy(custom);
        const auto isTouched = [&](const NonbondedForce &host) { return touchesExceptions(custom, host); };
        if (hostsWhere(isTouched).empty())
            return {};
        refuseGlobals(custom);
        Bonds bonds(custom);
        if (bonds.areZero())
            return {true, -1, COMPUTES_NOTHING};
        const std::vector<int> neighbours = hostsInGroupOf(custom);
        if (neighbours.empty())
            throw Refusal("no NonbondedForce is in its force group");
        return tryEach(neighbours, [&](int host) {
            MergedBonds merged = mergeBonds(draftOf(host), bonds);
            checkOnReference(bonds, draftOf(host), *merged.force);
            return accept(host, std::move(merged.force), merged.how);
        });
    }

    OpenMM::System &system;
    Absorption plan;
};

} // namespace

Absorption planAbsorption(OpenMM::System &system) {
    return Planner(system).run();
}

} // namespace fastnb
