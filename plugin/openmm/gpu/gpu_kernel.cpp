#include "openmm/gpu/gpu_kernel.h"

#include "openmm/bridge/model_kernel.h"
#include "openmm/gpu/force_info.h"
#include "openmm/gpu/gpu_runtime.h"

#include <algorithm>
#include <iterator>
#include <utility>

using OpenMM::ComputeContext;
using OpenMM::ContextImpl;
using OpenMM::NonbondedForce;

namespace fastnb {
namespace {

constexpr const char *STAGE_NAMES[] = {"copies",    "sort",   "search", "pairs", "spread",
                                       "transform", "gather", "bonded", "update"};
static_assert(std::size(STAGE_NAMES) == STAGE_COUNT);

class GpuKernel final : public ModelKernel {
public:
    explicit GpuKernel(const KernelRequest &request)
        : ModelKernel(request,
                      {gpuPlatformsOf(request.context)[0].largestFftFactor, /*ljpmeUsesSwitch=*/true}),
          context(request.context), stockListInUse(request.stockListInUse),
          chargesAreShared(request.chargesAreShared),
          runtime({context, method_is_periodic(model.get()->spec.method), request.stockOrderInUse,
                   request.positionsAreShared},
                  std::nullopt,
                  [this] { storeCharges(); }), // a checkpoint brings the charges of its own time
          compute(runtime->compute()), isSuccessor(runtime->openmmIsInitialized()),
          forces(runtime->devices()) {}

    ~GpuKernel() override {
        runtime->chargesAreFree |= ownsCharges;
        try {
            runtime->waitForWorkers();
        } catch (const OpenMM::OpenMMException &) { // of an evaluation that has already failed
        }
    }

    void initialize(const OpenMM::System &system, const NonbondedForce &force) override;
    double evaluate(ContextImpl &caller, bool wantsForces, bool wantsEnergy,
                    TermSelection selection) override;
    std::vector<double> energyDifferences(ContextImpl &caller, TermSelection selection,
                                          const StateTable &states) override;
    void copyParametersToContext(ContextImpl &caller, const NonbondedForce &force, int firstParticle,
                                 int lastParticle, int firstException, int lastException) override;
    void describe(Record &record) override;
    void timeStages(bool on) override;
    ForceAnalysis analyze(ContextImpl &caller, TermSelection selection) override;

    Nonbonded *forceOn(size_t device) const { return forces[device]; }

private:
    GpuDevice &firstDevice() const { return *runtime->devices()[0]; }
    void joinOpenMM(const NonbondedForce &force);
    void storeCharges();
    void inheritCharges();
    void announceChange();
    Request prepareRequest(bool wantsForces, bool wantsEnergy, TermSelection selection);

    ContextImpl &context;
    const bool stockListInUse, chargesAreShared;
    GpuRuntime::Client runtime;
    ComputeContext &compute; // of the first device
    const bool isSuccessor;
    std::vector<int> derivativeColumns;
    std::vector<double> constantDerivatives;
    OnEachDevice<Nonbonded, nonbonded_destroy> forces;
    bool ownsCharges = false; // the fourth component of OpenMM's positions
    bool showsStages = false;
};

void GpuKernel::initialize(const OpenMM::System & /*system*/, const NonbondedForce &force) {
    for (const std::string &name : model.derivativeNames()) {
        compute.addEnergyParameterDerivative(name);
        const std::vector<std::string> &all = compute.getEnergyParamDerivNames();
        derivativeColumns.push_back(int(std::find(all.begin(), all.end(), name) - all.begin()));
    }
    constantDerivatives.resize(derivativeColumns.size());
    const NonbondedOptions options = {derivativeColumns.data(), isSuccessor};
    forces.create(nonbonded_create, model.get(), &options);
    if (!isSuccessor)
        joinOpenMM(force);
}

void GpuKernel::joinOpenMM(const NonbondedForce &force) {
    const ModelSpec &spec = model.get()->spec;
    const bool charged = model_largest_source(model.get(), SOURCE_CHARGE) > 0;
    for (ComputeContext *const each : compute.getAllContexts()) {
        // Without an interaction, OpenMM neither wraps molecules nor honours invalidateMolecules. Interaction
        // groups rebuild their list when OpenMM's is rebuilt, but leave it to others to ask for that one.
        if (force.getIncludeDirectSpace())
            each->getNonbondedUtilities().addInteraction(spec.method != METHOD_NO_CUTOFF,
                                                         method_is_periodic(spec.method), false, spec.cutoff,
                                                         {}, "", force.getForceGroup(), stockListInUse, true);
        // The other devices get a copy of the first one's positions, charges included.
        if (charged && !chargesAreShared)
            ownsCharges = each->requestPosqCharges();
    }
    storeCharges();
    addForceInfo(compute, model.share());
    keepThermostatsApart(compute, context.getIntegrator());
}

// Only for a stock Context that loads this one's checkpoint.
void GpuKernel::storeCharges() {
    bool isDone = !ownsCharges;
    if (!isDone && runtime->openmmIsInitialized())
        firstDevice().call(nonbonded_store_all_charges, forces[0], firstDevice().openmmBuffers(), &isDone);
    if (!isDone)
        storeChargesInOpenMM(compute, *model.get());
}

void GpuKernel::inheritCharges() {
    if (!isSuccessor || !std::exchange(runtime->chargesAreFree, false))
        return;
    ownsCharges = true;
    storeCharges();
}

void GpuKernel::announceChange() {
    for (Nonbonded *const force : forces)
        nonbonded_take_change(force);
}

Request GpuKernel::prepareRequest(bool wantsForces, bool wantsEnergy, TermSelection selection) {
    runtime->waitForWorkers();
    model.readGlobals(context);
    announceChange();
    inheritCharges();
    OpenMM::Vec3 vectors[3];
    compute.getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
    return toRequest(vectors, wantsForces, wantsEnergy, selection);
}

double GpuKernel::evaluate(ContextImpl & /*caller*/, bool wantsForces, bool wantsEnergy,
                           TermSelection selection) {
    const Request request = prepareRequest(wantsForces, wantsEnergy, selection);
    double constantEnergy = 0;
    runtime.select(wantsForces, wantsEnergy, request.direct, [&](size_t device) {
        double energy = 0;
        check(nonbonded_select(forces[device], &request, &energy));
        constantEnergy += energy;
    });
    if ((wantsForces || wantsEnergy) && !constantDerivatives.empty() &&
        model_has_terms(model.get(), &request)) {
        model_constant_derivatives(model.get(), &request, constantDerivatives.data());
        model.addDerivatives(constantDerivatives.data(), compute.getEnergyParamDerivWorkspace());
    }
    return constantEnergy;
}

std::vector<double> GpuKernel::energyDifferences(ContextImpl & /*caller*/, TermSelection selection,
                                                 const StateTable &states) {
    const Request request = prepareRequest(false, true, selection);
    const std::vector<double> values = model.expandStates(states);
    std::vector<double> differences(states.count);
    if (!values.empty() && model_has_terms(model.get(), &request))
        firstDevice().call(nonbonded_state_energies, forces[0], &request, values.data(), int(states.count),
                           differences.data());
    return differences;
}

void GpuKernel::copyParametersToContext(ContextImpl & /*caller*/, const NonbondedForce &force,
                                        int firstParticle, int lastParticle, int /*firstException*/,
                                        int /*lastException*/) {
    runtime->waitForWorkers();
    model.update(force, firstParticle, lastParticle, &compute.getThreadPool());
    announceChange();
    inheritCharges();
    if (ownsCharges)
        firstDevice().call(nonbonded_store_changed_charges, forces[0], firstDevice().openmmBuffers());
}

ForceAnalysis GpuKernel::analyze(ContextImpl & /*caller*/, TermSelection selection) {
    const Request request = prepareRequest(true, true, selection);
    Analysis analysis = {};
    auto ownForces = runtime->analyze([&](GpuDevice &device, double *results) {
        device.call(nonbonded_analyze, forces[0], device.openmmBuffers(), &request, results, &analysis);
    });
    return toForceAnalysis(analysis, std::move(ownForces));
}

void GpuKernel::describe(Record &record) {
    ModelKernel::describe(record);
    runtime->waitForWorkers();
    if (const auto shares = runtime->describeDomains())
        record.texts["reason"] += "; " + *shares;

    // Sizes are those of all devices together, and the rest is the first one's.
    EngineReport report = {};
    for (size_t i = runtime->devices().size(); i-- > 0;) {
        const GpuDevice &device = *runtime->devices()[i];
        const EngineReport later = report;
        device.call(nonbonded_report, forces[i], &report);
        report.device_bytes += later.device_bytes + device.libraryBytes();
        report.list_entries += later.list_entries;
        report.list_capacity += later.list_capacity;
    }
    describeWork(report, showsStages, record);
    record.numbers["pair_list.builds"] = double(report.list_builds);
    record.numbers["pair_list.overflows"] = double(report.list_overflows);
    record.numbers["pair_list.entries"] = double(report.list_entries);
    record.numbers["pair_list.capacity"] = double(report.list_capacity);
    record.numbers["pair_list.radius"] = report.list_radius;
}

void GpuKernel::timeStages(bool on) {
    showsStages = showsStages || on;
    runtime->timeStages(on);
}

} // namespace

std::unique_ptr<FastKernel> createGpuKernel(const KernelRequest &request) {
    return std::make_unique<GpuKernel>(request);
}

Nonbonded *nonbondedOf(FastKernel &kernel, size_t device) {
    const auto *const own = dynamic_cast<GpuKernel *>(&kernel);
    return own == nullptr ? nullptr : own->forceOn(device);
}

void storeChargesInOpenMM(ComputeContext &compute, const Model &model) {
    std::vector<double> charges(compute.getNumAtoms());
    for (size_t i = 0; i < charges.size(); i++)
        charges[i] = model.particles[i].charge;
    const DeviceSelector selector(compute);
    compute.setCharges(charges);
}

void describeWork(const EngineReport &report, bool showsStages, Record &record) {
    record.texts["toolchain"] = report.toolchain;
    record.numbers["evaluations"] = double(report.evaluations);
    record.numbers["device_bytes"] = double(report.device_bytes);
    if (showsStages && report.timed_evaluations > 0)
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            record.numbers[std::string("stage_times.") + STAGE_NAMES[stage]] =
                report.stage_microseconds[stage];
}

} // namespace fastnb
