#include "openmm/takeover/settings.h"

#include "openmm/dispatch/replica_mark.h"
#include "openmm/force/accelerated_system.h"
#include "openmm/support/error.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

namespace fastnb {
namespace {

std::mutex requestMutex;
std::optional<Settings> requested;
bool wantsWholeStep = true;

std::string variable(const char *name) {
    const char *const value = std::getenv(name); // NOLINT(concurrency-mt-unsafe)
    return value == nullptr ? "" : value;
}

Takeover takeoverOfEnvironment() {
    const std::string value = variable("FASTNB_ENABLE");
    if (value.empty() || value == "0")
        return Takeover::None;
    if (value == "1")
        return Takeover::WhereFaster;
    if (value == "always")
        return Takeover::Always;
    throw Error(FASTNB_INVALID, "FASTNB_ENABLE is \"" + value + "\"; it must be 0, 1 or always");
}

bool environmentAbsorbs() {
    const std::string value = variable("FASTNB_ABSORB");
    if (!value.empty() && value != "0" && value != "1")
        throw Error(FASTNB_INVALID, "FASTNB_ABSORB is \"" + value + "\"; it must be 0 or 1");
    return value != "0";
}

} // namespace

void setTakeover(Takeover takeover, bool absorb, bool wholeStep) {
    const std::lock_guard lock(requestMutex);
    requested = {takeover, absorb};
    wantsWholeStep = wholeStep;
}

StepMode currentStepMode() {
    const std::string value = variable("FASTNB_WHOLE_STEP");
    if (!value.empty() && value != "0" && value != "1" && value != "stock-noise")
        throw Error(FASTNB_INVALID, "FASTNB_WHOLE_STEP is \"" + value + "\"; it must be 0, 1 or stock-noise");
    const std::lock_guard lock(requestMutex);
    if (!wantsWholeStep || value == "0")
        return StepMode::Stock;
    return value == "stock-noise" ? StepMode::OwnWithStockNoise : StepMode::Own;
}

Settings currentSettings(const OpenMM::System &system, const OpenMM::Integrator &integrator) {
    const std::lock_guard lock(requestMutex);
    Settings settings = requested ? *requested : Settings{takeoverOfEnvironment(), true};
    if (replicaMarkOf(integrator).count > 0) // a replica needs no enable()
        settings = {std::max(settings.takeover, Takeover::WhereFaster), settings.absorb, true};
    settings.isAccelerated = isAccelerated(system);
    settings.absorb = settings.asksForEngine() && environmentAbsorbs() && settings.absorb;
    return settings;
}

} // namespace fastnb
