// Whether a Context's NonbondedForce and its implicit solvent are computed over all pairs, without a list.
#pragma once

#include "openmm/dispatch/assignment.h"
#include "openmm/solvent/born_model.h"

#include <openmm/NonbondedForce.h>
#include <openmm/internal/ContextImpl.h>

#include <map>
#include <memory>

namespace fastnb {

struct PairRange {
    double cutoff = 0; // zero for none
    bool isPeriodic = false;
};

struct AllPairsChoice {
    std::map<const void *, Assignment> assignments; // of each such force
    // These are set if they are taken.
    const OpenMM::NonbondedForce *nonbonded = nullptr;
    std::shared_ptr<BornModel> solvent;
    PairRange range;
};

// Before OpenMM has checked any force.
AllPairsChoice chooseAllPairs(OpenMM::ContextImpl &context);

} // namespace fastnb
