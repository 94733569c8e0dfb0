// The rest of a Context's step beside the pair forces: its integrator, bonded terms, barostat and removal of
// centre-of-mass motion.
#pragma once

#include "openmm/dispatch/adapter.h"
#include "openmm/dispatch/assignment.h"
#include "openmm/dispatch/generator_lock.h"
#include "openmm/dispatch/holder.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <set>

namespace fastnb {

struct ReplicaIdentity {
    int count = 0; // of Contexts that should run side by side, with this one; 0 if it is no replica
    int index = 0, seed = 0;
};

using ForceSet = std::set<const OpenMM::Force *>;

struct StepRequest {
    OpenMM::ContextImpl &context;
    bool usesStockNoise;
    ReplicaIdentity replica;
    std::function<int()> ownPairForces; // how many of them OpenMM has no part in just now
    // A mask of the force groups that may have terms, apart from those of these forces.
    std::function<unsigned(const ForceSet &)> presentGroups;
};

// Contexts that one thread steps in turn, and whose steps are launched as one while this lives.
class Convoy {
public:
    virtual ~Convoy() = default;

    // `stepEach` takes one step of each.
    virtual void advance(const std::function<void()> &stepEach) = 0;
    // Starts the steps that are left.
    virtual void finish() = 0;
};

// A GPU plugin's side of this, for one Context.
class StepPath {
public:
    virtual ~StepPath() = default;

    // The caller owns the kernel. Null leaves it to OpenMM.
    virtual OpenMM::KernelImpl *createKernel(const std::string &name) = 0;
    // For a kernel of OpenMM's Drude plugin, which only that can make. It gives that one or another.
    virtual OpenMM::KernelImpl *replaceKernel(std::unique_ptr<OpenMM::KernelImpl> stock) = 0;
    // Before the integrator has asked for its kernel.
    virtual bool expectsToTakeSteps() = 0;
    virtual void forcesAreInitialized() = 0;
    // After every force has had its turn at the start of a step.
    virtual void stateWasUpdated() = 0;

    // How many threads may step it and the Contexts that share its device, each Context on one of them.
    virtual int mostThreads() const = 0;
    // While that goes on. Null ends it.
    virtual void useLock(GeneratorLock *lock) = 0;
    // Steps may be put off until something needs their results. This starts them, and does not wait.
    virtual void launchQueuedSteps() = 0;
    // Waits for its steps, and for no other Context's.
    virtual bool hasFinitePositions() = 0;
    // The same for Contexts whose latest steps could have been launched as one; zero for those that can't.
    virtual uint64_t shapeOfStep() const = 0;
    // Of paths on this one's device, each of which has a shape.
    virtual std::unique_ptr<Convoy> formConvoy(const std::vector<StepPath *> &paths) = 0;
    // While the result lives, it holds as much of the device's memory as the first step is likely to take.
    virtual std::shared_ptr<void> reserveFirstStep() = 0;

    virtual Holder &holder() = 0;

    // The energy at each state of the terms in OpenMM's bonded kernel, but for a constant.
    virtual std::vector<double> bondedEnergies(unsigned groups, const StateTable &states) = 0;

    // Nothing for a force of a kind that it never takes.
    virtual std::optional<Assignment> assignmentOf(const OpenMM::Force *force) const = 0;
    virtual Assignment assignmentOfIntegrator() const = 0;
};

// What a plugin gives for all its Contexts.
struct StepHooks {
    // Of all kernels that a path may make, but for CalcForcesAndEnergyKernel.
    std::vector<std::string> (*kernelNames)();
    // Throws, with the reason, for a Context whose step must stay with OpenMM. Null but on a GPU.
    std::shared_ptr<StepPath> (*createPath)(const StepRequest &request);
    // The UpdateStateDataKernel of a replica that has no path.
    OpenMM::KernelImpl *(*createCheckpointKernel)(OpenMM::ContextImpl &context, ReplicaIdentity replica);
};

} // namespace fastnb
