#include "takeover/settings.h"

#include "openmm/support/error.h"

#include <cstdlib>
#include <mutex>
#include <optional>

namespace fastnb {
namespace {

std::mutex requestMutex;
std::optional<Settings> requested;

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

void setTakeover(Takeover takeover, bool absorb) {
    const std::lock_guard lock(requestMutex);
    requested = {takeover, absorb};
}

Settings currentSettings() {
    const std::lock_guard lock(requestMutex);
    Settings settings = requested ? *requested : Settings{takeoverOfEnvironment(), true};
    settings.absorb = settings.takeover != Takeover::None && environmentAbsorbs() && settings.absorb;
    return settings;
}

} // namespace fastnb
