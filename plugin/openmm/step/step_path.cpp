#include "openmm/step/step_path.h"

#include "openmm/step/barostat.h"
#include "openmm/step/bonded_scan.h"
#include "openmm/step/integrators.h"
#include "openmm/step/interpreter.h"
#include "openmm/step/state_kernel.h"

#include <openmm/LangevinIntegrator.h>
#include <openmm/internal/ThreadPool.h>

namespace fastnb {
namespace {

class GpuStepPath : public StepPath, public std::enable_shared_from_this<GpuStepPath> {
public:
    GpuStepPath(const StepRequest &request, const GpuPlatform &platform, bool overlaps)
        : overlaps(overlaps), device(request.context, platform), bonded(device),
          evaluator(device, bonded, request.pairsAreOwn), updater(device, evaluator, request.usesStockNoise) {
        if (overlaps)
            device.shareWith(request.replicaCount - 1);
    }

    OpenMM::KernelImpl *createKernel(const std::string &name) override {
        if (name == OpenMM::CalcForcesAndEnergyKernel::Name())
            return Evaluator::createKernel(share(evaluator));
        if (name == OpenMM::UpdateStateDataKernel::Name())
            return createStateKernel(share(trials), share(updater));
        if (name == OpenMM::ApplyMonteCarloBarostatKernel::Name())
            return createBarostatKernel(share(trials));
        if (name == OpenMM::RemoveCMMotionKernel::Name())
            return createCMMotionKernel(share(updater), [this] { return isOwn(activeIntegrator()); });
        if (name == OpenMM::IntegrateLangevinMiddleStepKernel::Name())
            return canUpdate() ? createLangevinMiddleKernel(share(updater)) : nullptr;
        if (name == OpenMM::IntegrateVerletStepKernel::Name())
            return canUpdate() ? createVerletKernel(share(updater)) : nullptr;
        if (name == OpenMM::IntegrateCustomStepKernel::Name())
            return canUpdate() ? createCustomKernel(share(updater)) : nullptr;
        return BondedTerms::createKernel(name, share(bonded));
    }

    void forcesAreInitialized() override {
        evaluator.surveyForces();
        for (OpenMM::ForceImpl *const impl : device.context.getForceImpls())
            if (dynamic_cast<const OpenMM::CMMotionRemover *>(&impl->getOwner()) != nullptr)
                cmMotionRemovers.push_back(&impl->getOwner());
    }

    // These integrators go on with an evaluation, and then their kernel.
    void stateWasUpdated() override {
        const OpenMM::Integrator &integrator = activeIntegrator();
        if (isOwn(integrator) && dynamic_cast<const OpenMM::CustomIntegrator *>(&integrator) == nullptr)
            updater.expectUpdate();
    }

    // Code that we don't know may not be safe in threads, and DeterministicForces wants the draws in order.
    // The first evaluation settles who computes each force.
    int mostThreads() const override {
        const bool isSafe =
            overlaps && evaluator.count() > 0 && isOwn(activeIntegrator()) && evaluator.obstacle().empty();
        return isSafe ? device.compute().getThreadPool().getNumThreads() : 1;
    }

    void awaitSteps() override { device.call(device_stream_synchronize, device.config()->stream); }

    void useLock(GeneratorLock *lock) override { device.generatorLock = lock; }

    std::vector<double> bondedEnergies(unsigned groups, const StateTable &states) override {
        evaluator.openmmForcesWillChange();
        return bondedScan.energies(groups, states);
    }

    std::optional<Assignment> assignmentOf(const OpenMM::Force *force) const override {
        if (std::count(cmMotionRemovers.begin(), cmMotionRemovers.end(), force) > 0)
            return isOwn(activeIntegrator()) && updater.canDeferCMMotion()
                       ? Assignment{Route::Own, "it is part of the integrator's kernel", ""}
                       : Assignment{Route::Stock, "OpenMM or another plugin changes the velocities too", ""};
        const auto found = device.assignments.find(force);
        return found == device.assignments.end() ? std::nullopt : std::optional(found->second);
    }

    Assignment assignmentOfIntegrator() const override {
        const auto found = device.assignments.find(&activeIntegrator());
        if (found == device.assignments.end())
            return {Route::Stock, refusal.empty() ? "fastnb has no kernel for this integrator" : refusal, ""};
        Assignment assignment = found->second;
        if (assignment.route == Route::Stock)
            return assignment;
        const std::string obstacle =
            updater.leavesSites() ? "OpenMM places the virtual sites" : evaluator.obstacle();
        assignment.reason +=
            obstacle.empty() ? ", in one launch with the forces" : ", after the forces, since " + obstacle;
        return assignment;
    }

private:
    template <class Part> std::shared_ptr<Part> share(Part &part) { return {shared_from_this(), &part}; }

    bool canUpdate() {
        refusal = updater.refusal();
        return refusal.empty();
    }

    const OpenMM::Integrator &activeIntegrator() const {
        const OpenMM::Integrator *integrator = &device.context.getIntegrator();
        while (const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(integrator))
            integrator = &compound->getIntegrator(compound->getCurrentIntegrator());
        return *integrator;
    }

    // A subclass in C++ could do anything between the parts of a step.
    bool isOwn(const OpenMM::Integrator &integrator) const {
        const auto found = device.assignments.find(&integrator);
        const std::type_info &type = typeid(integrator);
        return found != device.assignments.end() && found->second.route == Route::Own &&
               (type == typeid(OpenMM::LangevinMiddleIntegrator) ||
                type == typeid(OpenMM::LangevinIntegrator) || type == typeid(OpenMM::VerletIntegrator) ||
                type == typeid(OpenMM::CustomIntegrator));
    }

    const bool overlaps;
    StepDevice device;
    BondedTerms bonded;
    Evaluator evaluator;
    Updater updater;
    Trials trials{device};
    BondedScan bondedScan{device};
    std::vector<const OpenMM::Force *> cmMotionRemovers;
    std::string refusal;
};

} // namespace

std::shared_ptr<StepPath> createGpuStepPath(const StepRequest &request) {
    const std::vector<GpuPlatform> platforms = gpuPlatformsOf(request.context);
    if (platforms.size() > 1)
        return nullptr;
    const bool overlaps = request.replicaCount > 0 && platforms[0].becomeReplica != nullptr;
    if (overlaps)
        platforms[0].becomeReplica(platforms[0].compute);
    return std::make_shared<GpuStepPath>(request, gpuPlatformsOf(request.context)[0], overlaps);
}

} // namespace fastnb
