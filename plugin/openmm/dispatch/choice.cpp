#include "openmm/dispatch/choice.h"

#include "openmm/compat/kernel_habits.h"
#include "openmm/force/FastNonbondedForce.h"
#include "openmm/support/error.h"

#include <atomic>
#include <cstdlib>
#include <optional>

using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

// Below this, launches take most of a step. Stock has more of them under PME, but fewer under a plain cutoff.
constexpr int MIN_GPU_PARTICLES = 2000;

std::atomic<std::optional<Takeover>> requestedTakeover;

Takeover currentTakeover() {
    if (const auto requested = requestedTakeover.load())
        return *requested;
    const char *const variable = std::getenv("FASTNB_ENABLE"); // NOLINT(concurrency-mt-unsafe)
    const std::string value = variable == nullptr ? "" : variable;
    if (value.empty() || value == "0")
        return Takeover::None;
    if (value == "1")
        return Takeover::WhereFaster;
    if (value == "always")
        return Takeover::Always;
    throw Error(FASTNB_INVALID, "FASTNB_ENABLE is \"" + value + "\"; it must be 0, 1 or always");
}

bool isFast(const NonbondedForce &force) {
    return dynamic_cast<const FastNonbondedForce *>(&force) != nullptr;
}

// Whatever the other forces are.
Choice chooseAlone(const Adapter &adapter, const NonbondedForce &force) {
    if (isFast(force))
        return {true, "it is a FastNonbondedForce"};
    const Takeover takeover = currentTakeover();
    if (takeover == Takeover::None)
        return {false, "it is a stock NonbondedForce, and fastnb is not enabled"};
    if (takeover == Takeover::Always)
        return {true, "fastnb is always enabled"};
    if (!adapter.isGpu)
        return {false, std::string("fastnb is no faster on the ") + adapter.platformName + " platform"};
    if (force.getNonbondedMethod() == NonbondedForce::NoCutoff)
        return {false, "fastnb is no faster for NoCutoff"};
    if (force.getNonbondedMethod() == NonbondedForce::Ewald)
        return {false, "fastnb is no faster for Ewald"};
    if (force.getNumParticles() < MIN_GPU_PARTICLES)
        return {false, "fastnb may be no faster below " + std::to_string(MIN_GPU_PARTICLES) + " particles"};
    return {true, "fastnb is enabled"};
}

bool usesHostList(const Adapter &adapter, OpenMM::ForceImpl &impl) {
    if (const auto *const nonbonded = dynamic_cast<const NonbondedForce *>(&impl.getOwner()))
        return !chooseAlone(adapter, *nonbonded).fast;
    return needsHostList(impl);
}

std::optional<std::string> findHostListUser(const Adapter &adapter, ContextImpl &context) {
    for (OpenMM::ForceImpl *const impl : context.getForceImpls())
        if (usesHostList(adapter, *impl))
            return impl->getOwner().getName();
    if (needsHostList(context.getIntegrator()))
        return "DPDIntegrator";
    return std::nullopt;
}

} // namespace

void setTakeover(Takeover takeover) {
    requestedTakeover = takeover;
}

Choice chooseEngine(const Adapter &adapter, ContextImpl &context, const NonbondedForce &force) {
    Choice choice = chooseAlone(adapter, force);
    if (!choice.fast || !adapter.isGpu)
        return choice;
    const auto user = findHostListUser(adapter, context);
    if (user && !isFast(force) && currentTakeover() == Takeover::WhereFaster)
        return {false, *user + " needs OpenMM's neighbour list anyway"};
    choice.hostListInUse = user.has_value();
    return choice;
}

} // namespace fastnb
