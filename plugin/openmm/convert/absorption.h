// Decides, on copies, which of a System's Custom forces go into which FastNonbondedForce.
#pragma once

#include "openmm/force/FastNonbondedForce.h"

#include <openmm/CustomBondForce.h>
#include <openmm/System.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace fastnb {

// A force that can take in Custom forces.
struct Host {
    int index = -1;                             // in the System; -1 for a new force
    OpenMM::NonbondedForce *original = nullptr; // null for a new force
    std::unique_ptr<FastNonbondedForce> draft;  // what it is to become; may be null if that is the same
    bool isChanged = false;

    const OpenMM::NonbondedForce &current() const { return draft ? *draft : *original; }
};

struct Verdict {
    bool isAbsorbed = false;
    int host = -1;        // none for a force that is left, or that computes nothing
    std::string reason;   // empty for a force that is no concern of fastnb's
    bool isFinal = false; // trying again would not help
};

struct Absorption {
    std::vector<Host> hosts;
    std::vector<Verdict> verdicts; // one for each force of the System
    // Forces without bonds, one for each force group that couplings have apart from their host.
    std::map<int, std::unique_ptr<OpenMM::CustomBondForce>> groupMarkers;
};

// Changes nothing.
Absorption planAbsorption(OpenMM::System &system);

} // namespace fastnb
