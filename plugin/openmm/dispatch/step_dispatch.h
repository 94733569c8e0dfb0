// The rest of a Context's step beside the pair forces: its integrator, bonded terms, barostat and removal of
// centre-of-mass motion.
#pragma once

#include "openmm/dispatch/adapter.h"
#include "openmm/dispatch/assignment.h"

#include <functional>
#include <optional>

namespace fastnb {

struct StepRequest {
    OpenMM::ContextImpl &context;
    bool usesStockNoise;
    bool sharesDevice;                 // with Contexts whose work should run beside its own
    std::function<bool()> pairsAreOwn; // whether OpenMM has no part in any pair force just now
};

// A GPU plugin's side of this, for one Context.
class StepPath {
public:
    virtual ~StepPath() = default;

    // The caller owns the kernel. Null leaves it to OpenMM.
    virtual OpenMM::KernelImpl *createKernel(const std::string &name) = 0;
    virtual void forcesAreInitialized() = 0;
    // After every force has had its turn at the start of a step.
    virtual void stateWasUpdated() = 0;

    // How many steps come before the one with a barostat's next trial, in which the host waits for the
    // device. Nothing where that wait would gain nothing from being planned.
    virtual std::optional<int> stepsBeforeTrial() const = 0;

    // Nothing for a force of a kind that it never takes.
    virtual std::optional<Assignment> assignmentOf(const OpenMM::Force *force) const = 0;
    virtual Assignment assignmentOfIntegrator() const = 0;
};

// Of all kernels that a StepPath may make, but for CalcForcesAndEnergyKernel.
std::vector<std::string> stepKernelNames();

// One of these comes before any kernel is made. The second records why there is no path.
void attachStepPath(const Adapter &adapter, OpenMM::ContextImpl &context, bool usesStockNoise,
                    bool sharesDevice);
void leaveStepToStock(OpenMM::ContextImpl &context, const std::string &reason);

// Null unless the Context has a path that takes this kernel.
OpenMM::KernelImpl *createStepKernel(const std::string &name, OpenMM::ContextImpl &context);

std::optional<int> stepsBeforeTrial(OpenMM::ContextImpl &context);
std::optional<Assignment> stepAssignmentOf(OpenMM::ContextImpl &context, const OpenMM::Force *force);
Assignment integratorAssignmentOf(OpenMM::ContextImpl &context);

} // namespace fastnb
