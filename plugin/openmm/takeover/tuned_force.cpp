#include "openmm/takeover/tuned_force.h"

#include "openmm/convert/pairs/absorb_pairs.h"
#include "openmm/convert/pairs/lennard_jones.h"
#include "openmm/convert/symbolic/refusal.h"
#include "openmm/force/custom_terms.h"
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

using AbsorbedForce = TunedForce::AbsorbedForce;

constexpr Effort EFFORT = {MAX_ABSORBED_KINDS, BRIEF};

void recognize(AbsorbedForce &entry) {
    entry.pairs.reset();
    entry.refusal = refusalOf([&] { entry.pairs = recognizePairs(*entry.copy, EFFORT); }).value_or("");
}

// The kernel can't judge these itself, since the draft's differ from the force's.
void checkKeepsAdditions(const NonbondedForce &before, const NonbondedForce &now) {
    const Additions &old = additionsOf(before), &added = additionsOf(now);
    if (findLennardJonesSetting(now) != nullptr || added.relativeDielectric != old.relativeDielectric ||
        added.fullReactionField != old.fullReactionField || added.derivatives != old.derivatives)
        throw Error(FASTNB_INVALID, "updateParametersInContext: a setting of the FastNonbondedForce has "
                                    "changed; reinitialize the Context");
}

void readyGeneralKernel(AbsorbedForce &entry) {
    if (entry.isGeneralActive) // by an update that failed afterwards
        entry.general->update(*entry.copy, 0, entry.copy->getNumParticles() - 1);
    else
        entry.general->activate(*entry.copy);
    entry.isGeneralActive = true;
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

std::shared_ptr<TunedForce> TunedForce::createIfUseful(PairForces &pairForces, Dispatcher &nonbonded,
                                                       const std::vector<CustomDispatcher *> &candidates) {
    const NonbondedForce &force = *nonbonded.force;
    // Any other FastNonbondedForce has settings, a virial and energy terms, which are for its own terms
    // alone.
    const bool mayAbsorb = !isFast(force) || additionsOf(force).hasTermsInCustomForce;
    if (!mayAbsorb || !pairForces.adapter.isGpu)
        return nullptr;
    std::vector<AbsorbedForce> absorbed;
    for (CustomDispatcher *const custom : candidates) {
        if (custom->group != force.getForceGroup())
            continue;
        if (auto pairs = recognizeAbsorbable(*custom->force, force, EFFORT))
            absorbed.push_back({custom, copyOf(*custom->force), std::move(pairs), "", nullptr});
    }
    // OpenMM lets an update move an offset to another particle, which takes a new kernel.
    const bool hasOffsets =
        force.getNumParticleParameterOffsets() + force.getNumExceptionParameterOffsets() > 0;
    if (absorbed.empty() && (!hasOffsets || isFast(force)))
        return nullptr;
    return std::make_shared<TunedForce>(pairForces, nonbonded, std::move(absorbed));
}

TunedForce::TunedForce(PairForces &pairForces, Dispatcher &nonbonded, std::vector<AbsorbedForce> absorbed)
    : pairForces(pairForces), nonbonded(nonbonded), merged(*nonbonded.force),
      pureExclusions(findPureExclusions(merged)), absorbed(std::move(absorbed)),
      ownTerms(this->absorbed.empty() ? nullptr : pairTermsOf(merged)) {}

std::unique_ptr<FastKernel> TunedForce::createFirstKernel() {
    if (!absorbed.empty()) {
        const Merge first = merge(*ownTerms);
        dropRefused(first.refusals);
        writePairTerms(*first.terms, merged);
        try {
            return pairForces.createFast(merged);
        } catch (const Error &) { // the model may still take the force alone
            absorbed.clear();
            writePairTerms(*ownTerms, merged);
        }
    }
    return pairForces.createFast(merged);
}

bool TunedForce::absorbs(const CustomDispatcher &custom) const {
    return std::any_of(absorbed.begin(), absorbed.end(),
                       [&](const AbsorbedForce &entry) { return entry.dispatcher == &custom; });
}

AbsorbedForce &TunedForce::entryOf(const CustomDispatcher &custom) {
    return *std::find_if(absorbed.begin(), absorbed.end(),
                         [&](const AbsorbedForce &entry) { return entry.dispatcher == &custom; });
}

void TunedForce::takeUpdates() {
    nonbonded.redirectUpdates([self = shared_from_this()](const NonbondedForce &force, int first, int last) {
        self->updateNonbonded(force, first, last);
        self->fuseIfNeeded();
    });
}

void TunedForce::takeUpdates(CustomDispatcher &dispatcher, std::unique_ptr<GeneralKernel> general) {
    entryOf(dispatcher).general = std::move(general);
    dispatcher.useAbsorbed(
        [self = shared_from_this(), &dispatcher](const CustomNonbondedForce &force, int first, int last) {
            self->updateAbsorbed(self->entryOf(dispatcher), force, first, last);
            self->fuseIfNeeded();
        },
        {Route::Absorbed, "it is absorbed into the Lennard-Jones terms of " + merged.getName(), ""});
}

TunedForce::Merge TunedForce::merge(const FastNonbondedForce &terms) const {
    Merge result = withoutAbsorbed(terms, "");
    for (size_t i = 0; i < absorbed.size(); i++) {
        const auto add = [&] { result.terms = mergePairs(*result.terms, *absorbed[i].pairs); };
        result.refusals[i] = absorbed[i].pairs ? refusalOf(add).value_or("") : absorbed[i].refusal;
    }
    return result;
}

TunedForce::Merge TunedForce::withoutAbsorbed(const FastNonbondedForce &terms,
                                              const std::string &cause) const {
    Merge result;
    result.terms = std::make_unique<FastNonbondedForce>(terms);
    result.refusals.assign(absorbed.size(), cause);
    return result;
}

void TunedForce::dropRefused(const std::vector<std::string> &refusals) {
    for (size_t i = absorbed.size(); i-- > 0;)
        if (!refusals[i].empty())
            absorbed.erase(absorbed.begin() + std::ptrdiff_t(i));
}

void TunedForce::updateNonbonded(const NonbondedForce &force, int firstParticle, int lastParticle) {
    checkKeepsAdditions(merged, force);
    Edits edits(force, merged, pureExclusions);
    if (!absorbed.empty() && changesCorrection(*ownTerms, force))
        adopt(withoutAbsorbed(*ownTerms,
                              "the settings of the NonbondedForce's dispersion correction have changed"));
    const ParticleRow *const before = particleRowsOf(merged), *const now = particleRowsOf(force);
    for (int i = firstParticle; i <= lastParticle; i++) {
        const ParticleRow &terms = absorbed.empty() ? now[i] : before[i];
        if (now[i].charge != before[i].charge || terms.sigma != before[i].sigma ||
            terms.epsilon != before[i].epsilon)
            edits.addParticle(i, {now[i].charge, terms.sigma, terms.epsilon});
    }
    PairTerms terms =
        absorbed.empty() ? nullptr : updatedTerms(*ownTerms, force, firstParticle, lastParticle);

    edits.exchange(merged);
    try {
        if (terms || (!absorbed.empty() && refusalOf([&] { checkTakesPairs(merged); })))
            mergeAgain(terms ? *terms : *ownTerms);
        else
            send(absorbed.empty() ? force : merged, firstParticle, lastParticle);
    } catch (...) {
        edits.exchange(merged);
        throw;
    }
    if (terms)
        ownTerms = std::move(terms);
}

void TunedForce::updateAbsorbed(AbsorbedForce &entry, const CustomNonbondedForce &force, int firstParticle,
                                int lastParticle) {
    AbsorbedForce other = {nullptr, updatedCopy(*entry.copy, force, firstParticle, lastParticle),
                           std::nullopt, "", nullptr};
    if (!other.copy)
        return;
    recognize(other);
    const auto exchange = [&] {
        std::swap(entry.copy, other.copy);
        std::swap(entry.pairs, other.pairs);
        std::swap(entry.refusal, other.refusal);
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
    adopt(withoutAbsorbed(terms, *cause));
}

void TunedForce::adopt(const Merge &next) {
    for (size_t i = 0; i < absorbed.size(); i++)
        if (!next.refusals[i].empty())
            readyGeneralKernel(absorbed[i]);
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
    for (size_t i = 0; i < absorbed.size(); i++)
        if (!next.refusals[i].empty())
            absorbed[i].dispatcher->useGeneral(
                std::move(absorbed[i].general),
                {Route::General, "after an update it is no longer absorbed: " + next.refusals[i], ""});
    dropRefused(next.refusals);
    needsFusing = true;
}

void TunedForce::send(const NonbondedForce &source, int firstParticle, int lastParticle) {
    try {
        nonbonded.ownKernel()->copyParametersToContext(pairForces.context, source, firstParticle,
                                                       lastParticle, 0, merged.getNumExceptions() - 1);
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
    nonbonded.useOwn(std::move(kernel), nonbonded.assignment());
    needsFusing = true;
}

void TunedForce::fuseIfNeeded() {
    if (std::exchange(needsFusing, false))
        pairForces.fuse();
}

} // namespace fastnb
