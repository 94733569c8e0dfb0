// The general path: any CustomNonbondedForce on the engine, with an evaluator generated from its expression.
#pragma once

#include "openmm/dispatch/adapter.h"

#include <openmm/CustomNonbondedForce.h>

#include <optional>

namespace fastnb {

// Until it is activated, it costs nothing in an evaluation.
class GeneralKernel {
public:
    virtual ~GeneralKernel() = default;

    // Once, at any time outside the device's work on an evaluation. The force must be the one that the kernel
    // was made for, but for its particles' parameters and its tables. Keeps no reference to it.
    virtual void activate(const OpenMM::CustomNonbondedForce &force) = 0;

    // The rest is for an active kernel.

    // Moves its pairs into that kernel's pass, if they cover the same pairs, and says whether it did. Results
    // are the same either way, and either kernel may be evaluated alone or destroyed first.
    virtual bool fuseWith(FastKernel &nonbonded) = 0;
    // As OpenMM's execute. The force is left out of an evaluation in which this is not called.
    virtual double evaluate(bool forces, bool energy) = 0;
    // As OpenMM's copyParametersToContext.
    virtual void update(const OpenMM::CustomNonbondedForce &force, int firstParticle, int lastParticle) = 0;

    // If it can't, the caller must evaluate the force at each state.
    virtual bool canScanStates() const = 0;
    // Straight after an evaluation of its energy: each state's energy less the present one's.
    virtual std::vector<double> energyDifferences(const StateTable &states) = 0;
    // An evaluation apart from the Context's own. All of the energy counts as Lennard-Jones.
    virtual ForceAnalysis analyze() = 0;
    // Where its pairs come from, for a user.
    virtual std::string describe() const = 0;
};

struct GeneralRequest {
    OpenMM::ContextImpl &context;
    const OpenMM::CustomNonbondedForce &force; // checked by its Impl
    bool stockListInUse;                       // by another force
};

struct GeneralPath {
    // Why the force must stay with OpenMM, if it must. It never throws, and takes a force that is not yet
    // checked. An invalid expression is a reason, so that OpenMM raises its own error.
    std::optional<std::string> (*refusal)(OpenMM::ContextImpl &context,
                                          const OpenMM::CustomNonbondedForce &force);
    // From the initialize of the force's kernel. It tells OpenMM all that can't be told later: which
    // molecules are alike, the derivatives' names and the cutoff. It compiles nothing.
    std::unique_ptr<GeneralKernel> (*create)(const GeneralRequest &request);
};

} // namespace fastnb
