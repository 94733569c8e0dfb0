// All that fastnb keeps for one Context. It is the last in the Context's list of Impls, and ends with it.
#pragma once

#include "openmm/compat/last_impl.h"
#include "openmm/dispatch/device_engine.h"
#include "openmm/dispatch/step_path.h"

namespace fastnb {

struct ContextRecord;
class PairForces;

class ContextEngine final : public LastImpl {
public:
    // Null for a Context that was made without the plugin.
    static ContextEngine *find(const OpenMM::ContextImpl &context) {
        return LastImpl::find<ContextEngine>(context);
    }
    // Appends one if there is none, which only a kernel's factory may ask for.
    static ContextEngine &of(OpenMM::ContextImpl &context);

    void initialize(OpenMM::ContextImpl &context) override;
    void updateContextState(OpenMM::ContextImpl &context, bool &forcesInvalid) override;

    // Who runs the integrator; and a force that is no pair force, unless it is of a kind that we never take.
    Assignment assignmentOfIntegrator() const;
    std::optional<Assignment> assignmentOf(const OpenMM::Force *force) const;

    std::shared_ptr<DeviceEngine> device;
    std::shared_ptr<PairForces> pairForces; // null without any
    std::shared_ptr<StepPath> step;         // null if OpenMM runs the rest of the step
    std::string whyNoStep = "another plugin runs the Context's evaluations";
    ReplicaIdentity replica;
    std::shared_ptr<const ContextRecord> record;           // once all forces are initialized
    std::function<void(OpenMM::ContextImpl &)> onComplete; // after that, if it is set
};

// Null if the Context has none.
StepPath *stepPathOf(const OpenMM::ContextImpl &context);

// Of its first NonbondedForce; null unless that is ours.
FastKernel *firstOwnKernelOf(const OpenMM::ContextImpl &context);

// Whether the step path computes this force. A NonbondedForce is there if all its pairs are met without a
// list.
bool isOnStepPath(const OpenMM::ContextImpl &context, const OpenMM::Force *force);
// As its kind does, unless the step path computes it.
bool needsStockList(const OpenMM::ContextImpl &context, OpenMM::ForceImpl &impl);

} // namespace fastnb
