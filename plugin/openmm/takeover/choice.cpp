#include "openmm/takeover/choice.h"

#include "openmm/compat/force_name.h"
#include "openmm/compat/kernel_habits.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/takeover/thresholds.h"

#include <algorithm>
#include <set>

using OpenMM::CustomNonbondedForce;
using OpenMM::Force;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr const char *ADVICE_ENABLE = "call fastnb.enable() before the Context is made";
constexpr const char *ADVICE_ALWAYS = "time it with enable(always=True), or fastnb run --always";

// What the choice needs to know of either kind of pair force.
struct Traits {
    bool hasCutoff, coversAllPairs, hasMesh, hasDirectSpace;
};

Traits traitsOf(const Force &force) {
    if (const auto *const custom = dynamic_cast<const CustomNonbondedForce *>(&force))
        return {custom->getNonbondedMethod() != CustomNonbondedForce::NoCutoff,
                custom->getNumInteractionGroups() == 0, false, true};
    const auto &nonbonded = static_cast<const NonbondedForce &>(force);
    return {nonbonded.getNonbondedMethod() != NonbondedForce::NoCutoff, true,
            nonbonded.getNonbondedMethod() >= NonbondedForce::PME, nonbonded.getIncludeDirectSpace()};
}

bool isPairForce(const Force &force) {
    return dynamic_cast<const NonbondedForce *>(&force) != nullptr ||
           dynamic_cast<const CustomNonbondedForce *>(&force) != nullptr;
}

double pairsInGroups(const CustomNonbondedForce &force) {
    double pairs = 0;
    std::set<int> first, second;
    for (int i = 0; i < force.getNumInteractionGroups(); i++) {
        force.getInteractionGroupParameters(i, first, second);
        pairs += double(first.size()) * double(second.size());
    }
    return pairs;
}

Assignment taken(Route route, Settings settings) {
    return {route, settings.takeover == Takeover::Always ? "fastnb is always enabled" : "fastnb is enabled",
            ""};
}

Assignment withoutCutoff() {
    return {Route::Stock, "fastnb is no faster for NoCutoff", ""};
}

// Their gain is worth more than another pair force could lose, and a fused step needs all of those.
bool usesKernelsForAllPairs(OpenMM::ContextImpl &context) {
    const auto &impls = context.getForceImpls();
    return std::any_of(impls.begin(), impls.end(), [&](OpenMM::ForceImpl *impl) {
        return (isPairForce(impl->getOwner()) || needsStockList(*impl)) &&
               isOnStepPath(context, &impl->getOwner());
    });
}

Assignment chooseAlone(const PairForces &pairForces, Settings settings, const NonbondedForce &force) {
    const Adapter &adapter = pairForces.adapter;
    if (isFast(force))
        return {Route::Own, "it is a FastNonbondedForce", ""};
    if (settings.takeover == Takeover::None)
        return {Route::Stock, "it is a stock NonbondedForce, and fastnb is not enabled", ADVICE_ENABLE};
    if (settings.takeover == Takeover::Always)
        return taken(Route::Own, settings);
    if (!adapter.isGpu)
        return {Route::Stock, std::string("fastnb is no faster on the ") + adapter.platformName + " platform",
                "use the CUDA or the OpenCL platform"};
    if (force.getNonbondedMethod() == NonbondedForce::NoCutoff && !usesKernelsForAllPairs(pairForces.context))
        return withoutCutoff();
    if (force.getNonbondedMethod() == NonbondedForce::Ewald)
        return {Route::Stock, "fastnb is no faster for Ewald", ""};
    return taken(Route::Own, settings);
}

Assignment chooseAlone(const PairForces &pairForces, Settings settings, const CustomNonbondedForce &force) {
    const GeneralPath *const general = pairForces.adapter.general;
    if (!settings.asksForEngine())
        return {Route::Stock, "fastnb is not enabled", ADVICE_ENABLE};
    if (!settings.absorb)
        return {Route::Stock, "Custom pair forces are left to OpenMM, as asked",
                "leave out absorb=False and FASTNB_ABSORB=0"};
    if (general == nullptr)
        return {Route::Stock,
                std::string("fastnb computes no Custom pair force on the ") +
                    pairForces.adapter.platformName + " platform",
                ""};
    const Traits traits = traitsOf(force);
    const bool onlyIfFaster = settings.takeover == Takeover::WhereFaster && !settings.isAccelerated;
    if (onlyIfFaster && traits.coversAllPairs && !traits.hasCutoff &&
        !usesKernelsForAllPairs(pairForces.context))
        return withoutCutoff();
    if (const auto refusal = general->refusal(pairForces.context, force))
        return {Route::Stock, *refusal, ""};
    return settings.isAccelerated ? Assignment{Route::General, "the System is accelerated", ""}
                                  : taken(Route::General, settings);
}

} // namespace

bool isFast(const Force &force) {
    return dynamic_cast<const FastNonbondedForce *>(&force) != nullptr;
}

Choice::Choice(const PairForces &pairForces, Settings settings, const std::vector<const Force *> &forces)
    : context(pairForces.context) {
    for (const Force *const force : forces) {
        const auto *const custom = dynamic_cast<const CustomNonbondedForce *>(force);
        assignments[force] = custom != nullptr ? chooseAlone(pairForces, settings, *custom)
                                               : chooseAlone(pairForces, settings,
                                                             static_cast<const NonbondedForce &>(*force));
    }
    // In an accelerated System the engine runs in any case.
    if (settings.takeover == Takeover::WhereFaster && !settings.isAccelerated && takesStockForces())
        standAsideIfSlower(settings.anySize || usesKernelsForAllPairs(context));
    if (settings.takeover != Takeover::None)
        followStepPath();
}

// It meets all pairs without a list, so the limits above don't hold for it. Where it can't, and nothing else
// is faster than stock, it knows the better reason.
void Choice::followStepPath() {
    const StepPath *const path = stepPathOf(context);
    for (auto &[force, assignment] : assignments) {
        const auto offered = path != nullptr ? path->assignmentOf(force) : std::nullopt;
        if (offered && offered->route == Route::Own)
            assignment = *offered;
        else if (offered && assignment.route == Route::Stock && !traitsOf(*force).hasCutoff)
            assignment.reason += "; " + offered->reason;
    }
}

bool Choice::takesStockForces() const {
    return std::any_of(assignments.begin(), assignments.end(), [](const auto &entry) {
        return entry.second.route != Route::Stock && !isFast(*entry.first);
    });
}

bool Choice::hasFastForce() const {
    return std::any_of(assignments.begin(), assignments.end(),
                       [](const auto &entry) { return isFast(*entry.first); });
}

void Choice::standAside(const std::string &reason, const std::string &advice) {
    for (auto &[force, assignment] : assignments)
        if (assignment.route != Route::Stock && !isFast(*force))
            assignment = {Route::Stock, reason, advice};
}

// Two neighbour lists cost more than this engine gains, so it takes all pair forces or none.
void Choice::standAsideIfSlower(bool anySize) {
    if (const auto user = findStockListUser())
        return standAside(*user + " needs OpenMM's neighbour list anyway", ADVICE_ALWAYS);
    if (anySize)
        return;

    int least = MIN_PARTICLES;
    bool coversAllPairs = false, hasNonbonded = false;
    for (const auto &[force, assignment] : assignments) {
        const Traits traits = traitsOf(*force);
        if (assignment.route == Route::Stock || !traits.coversAllPairs)
            continue;
        coversAllPairs = true;
        hasNonbonded = hasNonbonded || assignment.route == Route::Own;
        if (traits.hasMesh)
            least = std::min(least, MIN_PARTICLES_WITH_MESH);
        if (assignment.route == Route::General)
            least = std::min(least, MIN_PARTICLES_WITH_CUSTOM_PAIRS);
    }
    StepPath *const path = stepPathOf(context);
    if (!hasNonbonded && context.getPlatform().getName() == "OpenCL")
        least = MIN_PARTICLES_WITH_CUSTOM_ALONE_ON_OPENCL;
    else if (path != nullptr && path->expectsToTakeSteps())
        least = 0;
    if (context.getSystem().getNumParticles() < least)
        return standAside("fastnb may be no faster below " + std::to_string(least) + " particles",
                          ADVICE_ALWAYS);
    if (coversAllPairs)
        return;

    double pairs = 0;
    for (const auto &[force, assignment] : assignments)
        if (assignment.route == Route::General && traitsOf(*force).hasCutoff)
            pairs += pairsInGroups(static_cast<const CustomNonbondedForce &>(*force));
    if (pairs < MIN_PAIRS_IN_GROUPS_ALONE)
        standAside("fastnb may be no faster for small interaction groups alone", ADVICE_ALWAYS);
}

// OpenMM's interaction groups have a list of their own, but rebuild it only when the main one is rebuilt.
std::optional<std::string> Choice::findStockListUser() const {
    std::optional<std::string> user;
    for (OpenMM::ForceImpl *const impl : context.getForceImpls()) {
        const Force &force = impl->getOwner();
        bool isUser = needsStockList(context, *impl);
        if (isPairForce(force)) {
            const Traits traits = traitsOf(force);
            const bool isStock = has(force) ? of(force).route == Route::Stock : !isFast(force);
            isUser = isStock && traits.hasCutoff && traits.hasDirectSpace;
        }
        if (isUser && !user)
            user = nameOf(force);
    }
    if (!user && needsStockList(context.getIntegrator()))
        user = "DPDIntegrator";
    return user;
}

bool Choice::isStockListInUse() const {
    // OpenMM has all that could share its list agree on whether there is a cutoff.
    const auto &impls = context.getForceImpls();
    const bool lacksCutoff = std::any_of(impls.begin(), impls.end(), [](const OpenMM::ForceImpl *impl) {
        if (!isPairForce(impl->getOwner()))
            return false;
        const Traits traits = traitsOf(impl->getOwner());
        return traits.coversAllPairs && traits.hasDirectSpace && !traits.hasCutoff;
    });
    return !lacksCutoff && findStockListUser();
}

} // namespace fastnb
