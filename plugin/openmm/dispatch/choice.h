// Which engine computes a force: this plugin's or stock OpenMM's.
#pragma once

#include "openmm/dispatch/adapter.h"

namespace fastnb {

// Which stock NonbondedForces run on this engine.
enum class Takeover { None, WhereFaster, Always };

// Overrides FASTNB_ENABLE.
void setTakeover(Takeover takeover);

struct Choice {
    bool fast;
    std::string reason;
    bool hostListInUse = false; // by another force
};

Choice chooseEngine(const Adapter &adapter, OpenMM::ContextImpl &context,
                    const OpenMM::NonbondedForce &force);

} // namespace fastnb
