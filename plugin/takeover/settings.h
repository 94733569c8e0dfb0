// What enable() and the environment ask for.
#pragma once

#include <openmm/Integrator.h>

namespace fastnb {

// Which stock pair forces run on this engine.
enum class Takeover { None, WhereFaster, Always };

struct Settings {
    Takeover takeover;
    bool absorb;          // whether CustomNonbondedForces are among them
    bool anySize = false; // whether small Systems are taken too
};

// Overrides FASTNB_ENABLE. FASTNB_ABSORB=0 still holds.
void setTakeover(Takeover takeover, bool absorb = true);

// A replica's Context needs no enable(). Its integrator identifies it, since that survives reinitialize.
void markAsReplica(const OpenMM::Integrator &integrator, bool isReplica);

// For the Context of this integrator. Throws if a variable that counts has an unknown value.
Settings currentSettings(const OpenMM::Integrator &integrator);

} // namespace fastnb
