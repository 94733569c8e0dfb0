#include "openmm/convert/provenance.h"

#include "openmm/convert/alchemy/absorb_soft_pairs.h"
#include "openmm/convert/fingerprint.h"
#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/force/absorbed_terms.h"
#include "openmm/force/additions.h"

#include <algorithm>

using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

AbsorbedSource sourceOf(const std::shared_ptr<RetiredForce> &retired) {
    return {retired->force->getName(),
            [watched = std::weak_ptr(retired), fingerprint = fingerprintOf(*retired->force)] {
                const auto present = watched.lock();
                return present && fingerprintOf(*present->force) != fingerprint;
            }};
}

// `before` is null in a new force. `isShared` says that absorbed terms would follow a change of the entry.
template <class Row> Origin originOf(const Row *before, const Row &after, Origin earlier, bool isShared) {
    const double own = before != nullptr ? before->epsilon : 0;
    if (after.epsilon != own || (own != 0 && after.sigma != before->sigma))
        return own == 0 ? Origin::Moved : Origin::Summed;
    return earlier == Origin::Own && isShared ? Origin::Fixed : earlier;
}

void noteParticles(const Host &host, AbsorbedTerms &terms) {
    const bool hasTable = terms.hasPairs && host.draft->getMixingRule() == FastNonbondedForce::PairTable;
    const ParticleRow *const before = host.original != nullptr ? particleRowsOf(*host.original) : nullptr;
    terms.particleOrigins.resize(host.draft->getNumParticles(), Origin::Own);
    for (int i = 0; i < host.draft->getNumParticles(); i++) {
        // A force that was absorbed before the table was needed has left its values there.
        if (hasTable && before != nullptr)
            setLennardJones(*host.draft, i, {before[i].sigma, before[i].epsilon});
        Origin &origin = terms.particleOrigins[i];
        origin = hasTable ? Origin::Fixed
                          : originOf(before != nullptr ? before + i : nullptr, particleRowsOf(*host.draft)[i],
                                     origin, terms.hasPairs);
    }
}

void noteExceptions(const Host &host, AbsorbedTerms &terms) {
    const FastNonbondedForce &draft = *host.draft;
    const ExceptionRow *const before = host.original != nullptr ? exceptionRowsOf(*host.original) : nullptr;
    const bool hasNewCouplings =
        before != nullptr && additionsOf(*host.original).couplings.empty() && draft.getNumCouplings() > 0;
    const bool hasNewPeriodicity =
        before != nullptr && host.original->getExceptionsUsePeriodicBoundaryConditions() !=
                                 draft.getExceptionsUsePeriodicBoundaryConditions();
    terms.fixesChargeProducts |= hasNewPeriodicity;
    terms.exceptionOrigins.resize(draft.getNumExceptions(), Origin::Own);
    for (int i = 0; i < draft.getNumExceptions(); i++) {
        const ExceptionRow &row = exceptionRowsOf(draft)[i];
        const bool isShared =
            hasNewPeriodicity || (hasNewCouplings && isTakenOver(draft, row.first, row.second));
        Origin &origin = terms.exceptionOrigins[i];
        origin = originOf(before != nullptr ? before + i : nullptr, row, origin, isShared);
    }
}

void noteCharges(const Host &host, AbsorbedTerms &terms) {
    if (host.original == nullptr) {
        // A script that writes charges to a new force without any has taken it for its own NonbondedForce.
        const ParticleRow *const rows = particleRowsOf(*host.draft);
        terms.hasField = std::any_of(rows, rows + host.draft->getNumParticles(),
                                     [](const ParticleRow &row) { return row.charge != 0; });
        terms.fixesCharges = terms.fixesChargeProducts = !terms.hasField;
    } else if (host.draft->getUseFullReactionField() && !additionsOf(*host.original).fullReactionField) {
        terms.hasField = terms.fixesCharges = true;
    }
}

} // namespace

void noteAbsorbedTerms(const OpenMM::System &system, const Departures &departures, Absorption &absorption) {
    int stericsForces = 0;
    for (int i = 0; i < system.getNumForces(); i++)
        stericsForces += !departures[i] && isStericsForce(system.getForce(i)) ? 1 : 0;

    std::map<int, AbsorbedTerms> noted; // by host
    for (size_t i = 0; i < departures.size() && !absorption.hosts.empty(); i++) {
        if (!departures[i])
            continue;
        // The first host watches the forces that computed nothing.
        const int taker = absorption.verdicts[i].host, watcher = std::max(taker, 0);
        const NonbondedForce &host = absorption.hosts[watcher].current();
        const auto &earlier = additionsOf(host).absorbed;
        if (earlier)
            noted.try_emplace(watcher, *earlier);
        AbsorbedTerms &terms = noted[watcher];
        terms.sources.push_back(sourceOf(departures[i]));
        if (taker < 0)
            continue;
        const OpenMM::Force &source = *departures[i]->force;
        terms.hasPairs |= dynamic_cast<const OpenMM::CustomNonbondedForce *>(&source) != nullptr;
        if (terms.group == AbsorbedTerms::NO_GROUP && source.getForceGroup() == host.getForceGroup())
            terms.group = host.getForceGroup();
    }

    for (auto &[index, terms] : noted) {
        Host &host = absorption.hosts[index];
        if (!host.draft)
            host.draft = std::make_unique<FastNonbondedForce>(*host.original);
        host.isChanged = true;
        noteCharges(host, terms);
        noteParticles(host, terms);
        noteExceptions(host, terms);
        terms.stericsForces = stericsForces;
        terms.takeValuesOf(*host.draft);
        editAdditions(*host.draft).absorbed = std::make_shared<const AbsorbedTerms>(std::move(terms));
    }
}

} // namespace fastnb
