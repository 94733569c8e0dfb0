// What enable() and the environment ask for.
#pragma once

namespace fastnb {

// Which stock pair forces run on this engine.
enum class Takeover { None, WhereFaster, Always };

struct Settings {
    Takeover takeover;
    bool absorb; // whether CustomNonbondedForces are among them
};

// Overrides FASTNB_ENABLE. FASTNB_ABSORB=0 still holds.
void setTakeover(Takeover takeover, bool absorb = true);

// Throws if a variable that counts has an unknown value.
Settings currentSettings();

} // namespace fastnb
