#include "openmm/step/gpu_step_path.h"

#include "openmm/compat/barostat_trials.h"
#include "openmm/compat/context_impl.h"
#include "openmm/compat/inner_contexts.h"
#include "openmm/compat/kernel_habits.h"
#include "openmm/compat/transfer_impl.h"
#include "openmm/dispatch/context_engine.h"
#include "openmm/step/all_pairs_terms.h"
#include "openmm/step/andersen.h"
#include "openmm/step/barostat.h"
#include "openmm/step/bonded_scan.h"
#include "openmm/step/checkpoint_kernel.h"
#include "openmm/step/convoy.h"
#include "openmm/step/drude_langevin.h"
#include "openmm/step/first_step.h"
#include "openmm/step/integrators.h"
#include "openmm/step/interpreter.h"
#include "openmm/step/minimize_kernel.h"
#include "openmm/step/nose_hoover.h"
#include "openmm/step/ordered_kernels.h"
#include "openmm/step/restraint_kernels.h"
#include "openmm/step/state_kernel.h"
#include "openmm/step/transfer.h"

#include <openmm/DrudeKernels.h>
#include <openmm/internal/ThreadPool.h>

namespace fastnb {
namespace {

std::vector<std::string> kernelNames();

class GpuStepPath : public StepPath, public std::enable_shared_from_this<GpuStepPath> {
public:
    GpuStepPath(std::shared_ptr<GpuEngine> engine, const StepRequest &request, bool overlaps)
        : overlaps(overlaps), replica(request.replica), device(std::move(engine), request) {}

    OpenMM::KernelImpl *createKernel(const std::string &name) override {
        if (name == OpenMM::CalcForcesAndEnergyKernel::Name())
            return Evaluations::createKernel(share(evaluations));
        if (name == OpenMM::UpdateStateDataKernel::Name())
            return createStateKernel(share(trials), share(integration), replica);
        if (name == OpenMM::ApplyMonteCarloBarostatKernel::Name())
            return createBarostatKernel(share(trials));
        if (name == OpenMM::RemoveCMMotionKernel::Name())
            return createCMMotionKernel(share(integration));
        if (name == OpenMM::IntegrateCustomStepKernel::Name())
            return canUpdate() ? createCustomKernel(share(integration)) : nullptr;
        if (name == OpenMM::ApplyAndersenThermostatKernel::Name())
            return createAndersenKernel(share(integration));
        if (name == OpenMM::IntegrateNoseHooverStepKernel::Name())
            return canUpdate(noseHooverRefusal) ? createNoseHooverKernel(share(integration)) : nullptr;
        for (const BuiltInIntegrator &entry : builtInIntegrators())
            if (name == entry.kernelName())
                return canUpdate() ? entry.createKernel(entry, share(integration)) : nullptr;
        if (OpenMM::KernelImpl *const kernel = createRestraintKernel(name, share(restraints)))
            return kernel;
        if (OpenMM::KernelImpl *const kernel = createMinimizeKernel(name, share(device), share(evaluations)))
            return kernel;
        OpenMM::KernelImpl *const ofPairs = AllPairsTerms::createKernel(name, share(allPairs));
        return orderKernel(name,
                           ofPairs != nullptr ? ofPairs : BondedTerms::createKernel(name, share(bonded)),
                           share(device));
    }

    OpenMM::KernelImpl *replaceKernel(std::unique_ptr<OpenMM::KernelImpl> stock) override {
        const std::string name = stock->getName();
        if (name == OpenMM::IntegrateDrudeLangevinStepKernel::Name() && canUpdate(drudeLangevinRefusal))
            return createDrudeLangevinKernel(share(integration));
        return orderKernel(name, stock.release(), share(device));
    }

    bool expectsToTakeSteps() override {
        std::vector<std::string> own = kernelNames();
        own.push_back(OpenMM::IntegrateDrudeLangevinStepKernel::Name());
        const auto isOwn = [&](const std::string &name) {
            return std::count(own.begin(), own.end(), name) > 0;
        };
        const std::vector<std::string> wanted = kernelNamesOfIntegrator(device.context);
        return !hasIdleIntegrator(device.context) && std::all_of(wanted.begin(), wanted.end(), isOwn) &&
               integration.refusal().empty();
    }

    void forcesAreInitialized() override {
        scopeBarostats<Trial>(device.context);
        device.survey();
        box.shareWithStock();
        for (OpenMM::ForceImpl *const impl : device.context.getForceImpls())
            if (OpenMM::ATMForceImpl *const transfer = TransferImpl<addTransferForces>::adopt(*impl))
                prepareTransfer(*transfer);
        for (OpenMM::ForceImpl *const impl : device.context.getForceImpls())
            if (dynamic_cast<const OpenMM::CMMotionRemover *>(&impl->getOwner()) != nullptr ||
                dynamic_cast<const OpenMM::AndersenThermostat *>(&impl->getOwner()) != nullptr)
                velocityChangers.push_back(&impl->getOwner());
    }

    // A built-in integrator goes on with an evaluation, and then its kernel.
    void stateWasUpdated() override { evaluations.expectUpdate(true); }

    // The first evaluation settles who computes each force.
    int mostThreads() const override {
        const bool isSafe = overlaps && evaluations.count() > 0 && device.fusion().allows_threads;
        return isSafe ? device.compute().getThreadPool().getNumThreads() : 1;
    }

    void launchQueuedSteps() override { device.launchQueuedSteps(); }

    bool hasFinitePositions() override {
        bool areFinite = false;
        device.call(stepper_check_positions, device.stepper(), &areFinite);
        return areFinite;
    }

    uint64_t shapeOfStep() const override {
        return device.stepQueue() != nullptr ? device.stepQueue()->shape : 0;
    }

    std::unique_ptr<Convoy> formConvoy(const std::vector<StepPath *> &paths) override {
        std::vector<StepQueue *> queues(paths.size());
        std::transform(paths.begin(), paths.end(), queues.begin(),
                       [](StepPath *each) { return static_cast<GpuStepPath *>(each)->device.stepQueue(); });
        return createConvoy(device, std::move(queues));
    }

    std::shared_ptr<void> reserveFirstStep() override { return reserveForFirstStep(share(device)); }

    void useLock(GeneratorLock *lock) override { device.generatorLock = lock; }

    Holder &holder() override { return device.holder; }

    std::vector<double> bondedEnergies(unsigned groups, const StateTable &states) override {
        return bondedScan.energies(groups, states);
    }

    std::optional<Assignment> assignmentOf(const OpenMM::Force *force) const override {
        if (std::count(velocityChangers.begin(), velocityChangers.end(), force) > 0)
            return device.fusion().owns_velocities
                       ? Assignment{Route::Own, "it is part of the integrator's kernel", ""}
                       : Assignment{Route::Stock, "OpenMM or another plugin changes the velocities too", ""};
        if (const auto transfer = transfers.find(force); transfer != transfers.end())
            return Assignment{Route::Stock, transfer->second.describe(), ""};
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
        const Fusion fusion = device.fusion();
        assignment.reason += fusion.fuses_forces ? ", in one launch with the forces"
                                                 : ", after the forces, since " +
                                                       std::string(fusion.subject) + fusion.obstacle;
        return assignment;
    }

private:
    struct Trial : Evaluations::Comparison {
        explicit Trial(OpenMM::ContextImpl &context) : Comparison(of(context)->evaluations) {}
    };

    static GpuStepPath *of(const OpenMM::ContextImpl &context) {
        return static_cast<GpuStepPath *>(stepPathOf(context));
    }

    void prepareTransfer(OpenMM::ATMForceImpl &impl) {
        const std::array<OpenMM::Context *, 2> inner = innerContextsIn(impl);
        GpuStepPath *const first = of(implOf(*inner[0])), *const second = of(implOf(*inner[1]));
        if (first != nullptr && second != nullptr)
            transfers.try_emplace(&impl.getOwner(), device, impl,
                                  std::array<Transfer::State, 2>{{{first->trials, first->evaluations},
                                                                  {second->trials, second->evaluations}}});
    }

    static bool addTransferForces(OpenMM::ContextImpl &context, OpenMM::ATMForceImpl &impl) {
        auto &transfers = of(context)->transfers;
        const auto found = transfers.find(&impl.getOwner());
        return found != transfers.end() && found->second.addForces(impl);
    }

    template <class Part> std::shared_ptr<Part> share(Part &part) { return {shared_from_this(), &part}; }

    bool canUpdate(std::string (*ownRefusal)(OpenMM::ContextImpl &) = nullptr) {
        refusal = integration.refusal();
        if (refusal.empty() && ownRefusal != nullptr)
            refusal = ownRefusal(device.context);
        return refusal.empty();
    }

    const OpenMM::Integrator &activeIntegrator() const {
        const OpenMM::Integrator *integrator = &device.context.getIntegrator();
        while (const auto *const compound = dynamic_cast<const OpenMM::CompoundIntegrator *>(integrator))
            integrator = &compound->getIntegrator(compound->getCurrentIntegrator());
        return *integrator;
    }

    const bool overlaps;
    const ReplicaIdentity replica;
    StepDevice device;
    SharedBox box{device};
    BondedTerms bonded{device, box};
    Restraints restraints{device, box};
    AllPairsTerms allPairs{device};
    Evaluations evaluations{device, box, bonded, restraints, allPairs};
    Integration integration{device, evaluations};
    Trials trials{device};
    BondedScan bondedScan{device};
    std::map<const OpenMM::Force *, Transfer> transfers;
    std::vector<const OpenMM::Force *> velocityChangers;
    std::string refusal;
};

std::vector<std::string> kernelNames() {
    std::vector<std::string> names = orderedKernelNames();
    names.insert(names.end(),
                 {OpenMM::UpdateStateDataKernel::Name(), OpenMM::IntegrateCustomStepKernel::Name(),
                  OpenMM::ApplyAndersenThermostatKernel::Name(),
                  OpenMM::IntegrateNoseHooverStepKernel::Name(), OpenMM::RemoveCMMotionKernel::Name(),
                  OpenMM::ApplyMonteCarloBarostatKernel::Name()});
    for (const std::string &name : minimizeKernelNames())
        names.push_back(name);
    for (const std::string &name : restraintKernelNames())
        names.push_back(name);
    for (const BuiltInIntegrator &entry : builtInIntegrators())
        names.push_back(entry.kernelName());
    return names;
}

std::shared_ptr<StepPath> createPath(const StepRequest &request) {
    const std::vector<GpuPlatform> platforms = gpuPlatformsOf(request.context);
    if (platforms.size() > 1)
        throw Error(FASTNB_UNSUPPORTED, "the Context runs on several devices");
    const bool overlaps = request.replica.count > 0 && platforms[0].becomeReplica != nullptr &&
                          (habitsOf(request.context) & NEEDS_NULL_STREAM) == 0;
    if (overlaps) // before the engine learns OpenMM's stream
        platforms[0].becomeReplica(platforms[0].compute);
    std::shared_ptr<GpuEngine> engine = GpuEngine::of(request.context);
    engine->sharers = overlaps ? request.replica.count - 1 : 0;
    check(runtime_check_device(engine->link(0).context(), engine->link(0).precision()));
    return std::make_shared<GpuStepPath>(std::move(engine), request, overlaps);
}

OpenMM::KernelImpl *createCheckpointKernel(OpenMM::ContextImpl &context, ReplicaIdentity replica) {
    return new CheckpointKernel(context, replica);
}

} // namespace

const StepHooks gpuStepHooks = {kernelNames, createPath, createCheckpointKernel};

} // namespace fastnb
