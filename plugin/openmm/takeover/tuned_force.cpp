#include "openmm/takeover/tuned_force.h"

#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/support/error.h"
#include "openmm/takeover/choice.h"
#include "openmm/takeover/custom_copy.h"
#include "openmm/takeover/edits.h"
#include "openmm/takeover/thresholds.h"

#include <algorithm>

using OpenMM::CustomNonbondedForce;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

using Guest = TunedForce::Guest;

void recognize(Guest &guest) {
    constexpr Effort BRIEF = {MAX_ABSORBED_KINDS, 128};
    guest.pairs.reset();
    guest.refusal = refusalOf([&] {
                        guest.pairs = recognizePairs(*guest.copy, guest.copy->getNumParticles(), BRIEF);
                    }).value_or("");
}

// The general route is about as fast for soft cores and the like, and needs no time to recognise them.
std::optional<Guest> asGuest(CustomDispatcher &custom, const NonbondedForce &host) {
    const CustomNonbondedForce &force = *custom.force;
    if (force.getNumInteractionGroups() > 0 || force.getNumGlobalParameters() > 0 ||
        force.getForceGroup() != host.getForceGroup() || !host.getIncludeDirectSpace() ||
        refusalOf([&] { checkTakesPairs(host); }))
        return std::nullopt;
    Guest guest = {&custom, copyOf(force), std::nullopt, "", nullptr};
    recognize(guest);
    if (!guest.pairs || refusalOf([&] { checkAgreement(force, host); }))
        return std::nullopt;
    return guest;
}

void readyGeneralKernel(Guest &guest) {
    if (guest.isGeneralActive) // by an update that failed afterwards
        guest.general->update(*guest.copy, 0, guest.copy->getNumParticles() - 1);
    else
        guest.general->activate(*guest.copy);
    guest.isGeneralActive = true;
}

// These are the only settings that OpenMM reads at an update.
bool changesCorrection(const NonbondedForce &before, const NonbondedForce &now) {
    return (before.getUseDispersionCorrection() || now.getUseDispersionCorrection()) &&
           !(endAlike(before, now) && before.getCutoffDistance() == now.getCutoffDistance() &&
             before.getNonbondedMethod() == now.getNonbondedMethod());
}

// Null if those of these particles are the force's already.
PairTerms updatedTerms(const FastNonbondedForce &terms, const NonbondedForce &force, int first, int last) {
    const ParticleRow *const before = particleRowsOf(terms), *const now = particleRowsOf(force);
    PairTerms updated;
    for (int i = first; i <= last; i++) {
        if (now[i].sigma == before[i].sigma && now[i].epsilon == before[i].epsilon)
            continue;
        if (!updated)
            updated = std::make_unique<FastNonbondedForce>(terms);
        setLennardJones(*updated, i, {now[i].sigma, now[i].epsilon});
    }
    return updated;
}

} // namespace

std::shared_ptr<TunedForce> TunedForce::createIfUseful(PairForces &pairForces, Dispatcher &host,
                                                       const std::vector<CustomDispatcher *> &candidates) {
    const NonbondedForce &force = *host.force;
    if (isFast(force) || !pairForces.adapter.isGpu)
        return nullptr;
    std::vector<Guest> guests;
    for (CustomDispatcher *const custom : candidates)
        if (std::optional<Guest> guest = asGuest(*custom, force))
            guests.push_back(std::move(*guest));
    // OpenMM lets an update move an offset to another particle, which takes a new kernel.
    const bool hasOffsets =
        force.getNumParticleParameterOffsets() + force.getNumExceptionParameterOffsets() > 0;
    if (guests.empty() && !hasOffsets)
        return nullptr;
    return std::make_shared<TunedForce>(pairForces, host, std::move(guests));
}

TunedForce::TunedForce(PairForces &pairForces, Dispatcher &host, std::vector<Guest> guests)
    : pairForces(pairForces), host(host), merged(*host.force), pureExclusions(findPureExclusions(merged)),
      guests(std::move(guests)), ownTerms(this->guests.empty() ? nullptr : pairTermsOf(merged)) {}

std::unique_ptr<FastKernel> TunedForce::createFirstKernel() {
    if (!guests.empty()) {
        const Merge first = merge(*ownTerms);
        dropGuests(first.refusals);
        writePairTerms(*first.terms, merged);
        try {
            return pairForces.createFast(merged);
        } catch (const Error &) { // the model may still take the force alone
            guests.clear();
            writePairTerms(*ownTerms, merged);
        }
    }
    return pairForces.createFast(merged);
}

bool TunedForce::absorbs(const CustomDispatcher &custom) const {
    return std::any_of(guests.begin(), guests.end(),
                       [&](const Guest &guest) { return guest.dispatcher == &custom; });
}

Guest &TunedForce::guestOf(const CustomDispatcher &custom) {
    return *std::find_if(guests.begin(), guests.end(),
                         [&](const Guest &guest) { return guest.dispatcher == &custom; });
}

void TunedForce::takeUpdates() {
    host.redirectUpdates([self = shared_from_this()](const NonbondedForce &force, int first, int last) {
        self->updateHost(force, first, last);
        self->fuseIfNeeded();
    });
}

void TunedForce::takeUpdates(CustomDispatcher &guest, std::unique_ptr<GeneralKernel> general) {
    guestOf(guest).general = std::move(general);
    guest.useHost(
        [self = shared_from_this(), &guest](const CustomNonbondedForce &force, int first, int last) {
            self->updateGuest(self->guestOf(guest), force, first, last);
            self->fuseIfNeeded();
        },
        {Route::Absorbed, "it is absorbed into the Lennard-Jones terms of " + merged.getName(), ""});
}

TunedForce::Merge TunedForce::merge(const FastNonbondedForce &terms) const {
    Merge result = withoutGuests(terms, "");
    for (size_t i = 0; i < guests.size(); i++) {
        const auto add = [&] { result.terms = mergePairs(*result.terms, *guests[i].pairs); };
        result.refusals[i] = guests[i].pairs ? refusalOf(add).value_or("") : guests[i].refusal;
    }
    return result;
}

TunedForce::Merge TunedForce::withoutGuests(const FastNonbondedForce &terms, const std::string &cause) const {
    Merge result;
    result.terms = std::make_unique<FastNonbondedForce>(terms);
    result.refusals.assign(guests.size(), cause);
    return result;
}

void TunedForce::dropGuests(const std::vector<std::string> &refusals) {
    for (size_t i = guests.size(); i-- > 0;)
        if (!refusals[i].empty())
            guests.erase(guests.begin() + std::ptrdiff_t(i));
}

void TunedForce::updateHost(const NonbondedForce &force, int firstParticle, int lastParticle) {
    Edits edits(force, merged, pureExclusions);
    if (!guests.empty() && changesCorrection(*ownTerms, force))
        adopt(withoutGuests(*ownTerms,
                            "the settings of the NonbondedForce's dispersion correction have changed"));
    const ParticleRow *const before = particleRowsOf(merged), *const now = particleRowsOf(force);
    for (int i = firstParticle; i <= lastParticle; i++) {
        const ParticleRow &terms = guests.empty() ? now[i] : before[i];
        if (now[i].charge != before[i].charge || terms.sigma != before[i].sigma ||
            terms.epsilon != before[i].epsilon)
            edits.addParticle(i, {now[i].charge, terms.sigma, terms.epsilon});
    }
    PairTerms terms = guests.empty() ? nullptr : updatedTerms(*ownTerms, force, firstParticle, lastParticle);

    edits.exchange(merged);
    try {
        if (terms || (!guests.empty() && refusalOf([&] { checkTakesPairs(merged); })))
            mergeAgain(terms ? *terms : *ownTerms);
        else
            send(guests.empty() ? force : merged, firstParticle, lastParticle);
    } catch (...) {
        edits.exchange(merged);
        throw;
    }
    if (terms)
        ownTerms = std::move(terms);
}

void TunedForce::updateGuest(Guest &guest, const CustomNonbondedForce &force, int firstParticle,
                             int lastParticle) {
    Guest other = {nullptr, updatedCopy(*guest.copy, force, firstParticle, lastParticle), std::nullopt, "",
                   nullptr};
    if (!other.copy)
        return;
    recognize(other);
    const auto exchange = [&] {
        std::swap(guest.copy, other.copy);
        std::swap(guest.pairs, other.pairs);
        std::swap(guest.refusal, other.refusal);
    };
    exchange();
    try {
        mergeAgain(*ownTerms);
    } catch (...) {
        exchange();
        throw;
    }
}

void TunedForce::mergeAgain(const FastNonbondedForce &terms) {
    std::optional<std::string> cause = refusalOf([&] { checkTakesPairs(merged); });
    if (mergesAfterUpdates >= MAX_MERGES_AFTER_UPDATES)
        cause = "the Lennard-Jones terms are updated often";
    if (!cause) {
        try {
            adopt(merge(terms));
            mergesAfterUpdates++;
            return;
        } catch (const Error &error) { // the model may still take the force alone
            cause = error.cause();
        }
    }
    adopt(withoutGuests(terms, *cause));
}

void TunedForce::adopt(const Merge &next) {
    for (size_t i = 0; i < guests.size(); i++)
        if (!next.refusals[i].empty())
            readyGeneralKernel(guests[i]);
    const PairTerms before = pairTermsOf(merged);
    writePairTerms(*next.terms, merged);
    try {
        if (endAlike(*before, merged))
            send(merged, 0, merged.getNumParticles() - 1);
        else
            remakeKernel();
    } catch (...) {
        writePairTerms(*before, merged);
        throw;
    }
    for (size_t i = 0; i < guests.size(); i++)
        if (!next.refusals[i].empty())
            guests[i].dispatcher->useGeneral(
                std::move(guests[i].general),
                {Route::General, "after an update it is no longer absorbed: " + next.refusals[i], ""});
    dropGuests(next.refusals);
    needsFusing = true;
}

void TunedForce::send(const NonbondedForce &source, int firstParticle, int lastParticle) {
    try {
        host.ownKernel()->copyParametersToContext(pairForces.context, source, firstParticle, lastParticle, 0,
                                                  merged.getNumExceptions() - 1);
    } catch (const Error &error) {
        // The model refuses a change of its layout, and stays as it was. A bad value fails there too.
        if (error.status != FASTNB_INVALID)
            throw;
        remakeKernel();
    }
}

void TunedForce::remakeKernel() {
    auto kernel = pairForces.createFast(merged);
    kernel->initialize(pairForces.context.getSystem(), merged);
    host.useOwn(std::move(kernel), host.assignment());
    needsFusing = true;
}

void TunedForce::fuseIfNeeded() {
    if (std::exchange(needsFusing, false))
        pairForces.fuse();
}

} // namespace fastnb
