#include "openmm/gpu/gpu_kernel.h"

#include "openmm/bridge/model_kernel.h"
#include "openmm/compat/reorder_clock.h"
#include "openmm/gpu/domain_keeper.h"
#include "openmm/gpu/force_info.h"

#include <openmm/common/ContextSelector.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <optional>

using OpenMM::ComputeContext;
using OpenMM::ContextImpl;
using OpenMM::ContextSelector;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr const char *STAGE_NAMES[] = {"copies", "sort", "search", "pairs", "spread", "transform", "gather"};
static_assert(std::size(STAGE_NAMES) == STAGE_COUNT);

class GpuKernel final : public ModelKernel {
public:
    GpuKernel(const KernelRequest &request, std::vector<GpuPlatform> gpus)
        : ModelKernel(request, {gpus[0].largestFftFactor, /*ljpmeUsesSwitch=*/true}),
          platforms(std::move(gpus)), compute(platforms[0].compute), context(request.context),
          hostListInUse(request.hostListInUse), chargesAreShared(request.chargesAreShared),
          reorderClock(compute, !request.hostOrderInUse) {}

    ~GpuKernel() override {
        try {
            waitForWorkers();
        } catch (const OpenMM::OpenMMException &) { // of an evaluation that has already failed
        }
    }

    void initialize(const OpenMM::System &system, const NonbondedForce &force) override;
    double evaluate(ContextImpl &caller, bool forces, bool energy, TermSelection selection) override;
    std::vector<double> energyDifferences(ContextImpl &caller, TermSelection selection,
                                          const StateTable &states) override;
    void copyParametersToContext(ContextImpl &caller, const NonbondedForce &force, int firstParticle,
                                 int lastParticle, int firstException, int lastException) override;
    void describe(Record &record) override;
    void timeStages(bool on) override;
    ForceAnalysis analyze(ContextImpl &caller, TermSelection selection) override;

private:
    // OpenMM owns these two.
    struct Finisher;
    struct Listener;

    void joinHost(const NonbondedForce &force);
    void storeCharges();
    void waitForWorkers();
    void announceChange();
    Request prepareRequest(bool forces, bool energy, TermSelection selection);

    const std::vector<GpuPlatform> platforms;
    ComputeContext &compute; // of the first device
    ContextImpl &context;
    const bool hostListInUse, chargesAreShared;
    ReorderClock reorderClock;
    std::vector<int> derivativeColumns;
    std::vector<double> constantDerivatives;
    bool ownsCharges = false; // the fourth component of OpenMM's positions

    GpuDevices devices;
    std::optional<DomainKeeper> domains; // with several devices
    std::atomic<int> unfinished = 0;     // devices; after an evaluation, those that failed
    bool begun = false, inspect = true, showsStages = false;
};

// With several devices, OpenMM calls it on each one's own thread.
struct GpuKernel::Finisher : ComputeContext::ForcePostComputation {
    Finisher(GpuKernel &kernel, GpuDevice &device) : kernel(kernel), device(device) {}
    double computeForceAndEnergy(bool /*forces*/, bool /*energy*/, int /*groups*/) override {
        const bool isFirst = &device.compute() == &kernel.compute;
        if (isFirst)
            kernel.reorderClock.endEvaluation();
        if (!kernel.begun)
            return 0;
        const double energy = device.finish();
        kernel.unfinished--;
        if (isFirst)
            kernel.inspect = false;
        return energy;
    }
    GpuKernel &kernel;
    GpuDevice &device;
};

struct GpuKernel::Listener : ComputeContext::ReorderListener {
    explicit Listener(GpuKernel &kernel) : kernel(kernel) {}
    void execute() override {
        kernel.waitForWorkers();
        for (const auto &device : kernel.devices)
            device->atomsWereReordered(kernel.compute.getAtomIndex());
        if (kernel.domains)
            kernel.domains->atomsWereReordered();
        kernel.inspect = true;
        // A checkpoint brings the charges of its own time.
        kernel.storeCharges();
    }
    GpuKernel &kernel;
};

void GpuKernel::initialize(const OpenMM::System & /*system*/, const NonbondedForce &force) {
    for (const std::string &name : model.derivativeNames()) {
        compute.addEnergyParameterDerivative(name);
        const std::vector<std::string> &all = compute.getEnergyParamDerivNames();
        derivativeColumns.push_back(int(std::find(all.begin(), all.end(), name) - all.begin()));
    }
    constantDerivatives.resize(derivativeColumns.size());
    for (const GpuPlatform &platform : platforms)
        devices.push_back(std::make_unique<GpuDevice>(platform, model.get(), derivativeColumns.data()));
    if (devices.size() > 1)
        domains.emplace(devices, !platforms[0].deterministic);
    joinHost(force);
}

void GpuKernel::joinHost(const NonbondedForce &force) {
    const ModelSpec &spec = model.get()->spec;
    const Parameters *const particles = model.get()->particles;
    const bool charged = std::any_of(particles, particles + spec.particle_count,
                                     [](const Parameters &particle) { return particle.charge != 0; });
    for (ComputeContext *const each : compute.getAllContexts()) {
        // Without an interaction, OpenMM neither wraps molecules nor honours invalidateMolecules. Interaction
        // groups rebuild their list when OpenMM's is rebuilt, but leave it to others to ask for that one.
        if (force.getIncludeDirectSpace())
            each->getNonbondedUtilities().addInteraction(spec.method != METHOD_NO_CUTOFF,
                                                         method_is_periodic(spec.method), false, spec.cutoff,
                                                         {}, "", force.getForceGroup(), hostListInUse, true);
        // The other devices get a copy of the first one's positions, charges included.
        if (charged && !chargesAreShared)
            ownsCharges = each->requestPosqCharges();
    }
    storeCharges();

    compute.addForce(new ForceInfo(*model.get()));
    compute.addReorderListener(new Listener(*this));
    for (const auto &device : devices)
        device->compute().addPostComputation(new Finisher(*this, *device));
}

// Only for a stock Context that loads this one's checkpoint.
void GpuKernel::storeCharges() {
    if (!ownsCharges)
        return;
    std::vector<double> charges(compute.getNumAtoms());
    for (size_t i = 0; i < charges.size(); i++)
        charges[i] = model.get()->particles[i].charge;
    const ContextSelector selector(compute);
    compute.setCharges(charges);
}

// All but the end of an evaluation runs on the caller's thread, so the devices can share the model.
void GpuKernel::waitForWorkers() {
    for (size_t i = 0; domains && i < devices.size(); i++)
        devices[i]->compute().getWorkThread().flush();
}

void GpuKernel::announceChange() {
    for (const auto &device : devices)
        device->takeChange();
}

Request GpuKernel::prepareRequest(bool forces, bool energy, TermSelection selection) {
    waitForWorkers();
    model.readGlobals(context);
    announceChange();
    OpenMM::Vec3 vectors[3];
    compute.getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
    return toRequest(vectors, forces, energy, selection);
}

double GpuKernel::evaluate(ContextImpl & /*caller*/, bool forces, bool energy, TermSelection selection) {
    const Request request = prepareRequest(forces, energy, selection);
    inspect = inspect || reorderClock.positionsWereSet();
    begun = false;
    // OpenMM reports one device's failure while the later ones still work, and their energy may have landed
    // in this evaluation's sum.
    if (unfinished.exchange(0) > 0 && domains)
        compute.setForcesValid(false);
    if (domains && request.direct && (forces || energy))
        domains->prepare(method_is_periodic(model.get()->spec.method) ? &request.box : nullptr);
    for (const auto &device : devices)
        device->begin(request, inspect);
    begun = (forces || energy) && model_has_terms(model.get(), &request);
    unfinished = begun ? int(devices.size()) : 0;
    if (begun && !constantDerivatives.empty()) {
        model_constant_derivatives(model.get(), &request, constantDerivatives.data());
        model.addDerivatives(constantDerivatives.data(), compute.getEnergyParamDerivWorkspace());
    }
    return 0;
}

std::vector<double> GpuKernel::energyDifferences(ContextImpl & /*caller*/, TermSelection selection,
                                                 const StateTable &states) {
    const Request request = prepareRequest(false, true, selection);
    const std::vector<double> values = model.expandStates(states);
    std::vector<double> differences(states.count);
    if (!values.empty() && model_has_terms(model.get(), &request))
        devices[0]->energyDifferences(request, values, differences);
    return differences;
}

void GpuKernel::copyParametersToContext(ContextImpl & /*caller*/, const NonbondedForce &force,
                                        int firstParticle, int lastParticle, int /*firstException*/,
                                        int /*lastException*/) {
    waitForWorkers();
    model.update(force, firstParticle, lastParticle, &compute.getThreadPool());
    announceChange();
    if (ownsCharges)
        devices[0]->storeChangedCharges();
}

// The other devices get positions only in an evaluation, so the first does all of this.
ForceAnalysis GpuKernel::analyze(ContextImpl & /*caller*/, TermSelection selection) {
    const Request request = prepareRequest(true, true, selection);
    if (domains)
        domains->giveAllToFirst();
    std::vector<OpenMM::Vec3> reordered(compute.getNumAtoms()), forces(reordered.size());
    const Analysis analysis = devices[0]->analyze(request, reordered);
    const std::vector<int> &atoms = compute.getAtomIndex();
    for (size_t i = 0; i < forces.size(); i++)
        forces[atoms[i]] = reordered[i];
    return toForceAnalysis(analysis, std::move(forces));
}

void GpuKernel::describe(Record &record) {
    ModelKernel::describe(record);
    waitForWorkers();
    if (domains)
        record.texts["reason"] += "; " + domains->describe();

    // Sizes are those of all devices together, and the rest is the first one's.
    EngineReport report = devices[0]->report();
    for (size_t i = 1; i < devices.size(); i++) {
        const EngineReport other = devices[i]->report();
        report.device_bytes += other.device_bytes;
        report.list_entries += other.list_entries;
        report.list_capacity += other.list_capacity;
    }
    record.numbers["evaluations"] = double(report.evaluations);
    record.numbers["device_bytes"] = double(report.device_bytes);
    record.numbers["pair_list.builds"] = double(report.list_builds);
    record.numbers["pair_list.overflows"] = double(report.list_overflows);
    record.numbers["pair_list.entries"] = double(report.list_entries);
    record.numbers["pair_list.capacity"] = double(report.list_capacity);
    record.numbers["pair_list.radius"] = report.list_radius;
    if (showsStages && report.timed_evaluations > 0)
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            record.numbers[std::string("stage_times.") + STAGE_NAMES[stage]] =
                report.stage_microseconds[stage];
}

void GpuKernel::timeStages(bool on) {
    waitForWorkers();
    showsStages = showsStages || on;
    if (domains)
        domains->setUserTiming(on);
    for (const auto &device : devices)
        device->timeStages(on);
}

} // namespace

std::unique_ptr<FastKernel> createGpuKernel(const KernelRequest &request,
                                            std::vector<GpuPlatform> platforms) {
    return std::make_unique<GpuKernel>(request, std::move(platforms));
}

} // namespace fastnb
