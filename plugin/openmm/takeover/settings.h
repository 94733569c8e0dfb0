// What enable() and the environment ask for.
#pragma once

#include <openmm/Integrator.h>
#include <openmm/System.h>

namespace fastnb {

// Which stock pair forces run on this engine.
enum class Takeover { None, WhereFaster, Always };

struct Settings {
    Takeover takeover;
    bool absorb;                // whether CustomNonbondedForces are among them
    bool anySize = false;       // whether small Systems are taken too
    bool isAccelerated = false; // whether the System is, so that its Custom pair forces are always taken

    bool asksForEngine() const { return takeover != Takeover::None || isAccelerated; }
};

// Overrides FASTNB_ENABLE. FASTNB_ABSORB=0 and FASTNB_WHOLE_STEP=0 still hold.
void setTakeover(Takeover takeover, bool absorb = true, bool wholeStep = true);

// Who does the rest of a step, where the pair forces are asked for. The last is for comparing trajectories.
enum class StepMode { Stock, Own, OwnWithStockNoise };

// Throws if FASTNB_WHOLE_STEP has an unknown value.
StepMode currentStepMode();

// For the Context of these two. Throws if a variable that counts has an unknown value.
Settings currentSettings(const OpenMM::System &system, const OpenMM::Integrator &integrator);

} // namespace fastnb
