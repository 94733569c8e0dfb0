#include "openmm/gpu/gpu_runtime.h"

#include "openmm/compat/kernel_habits.h"

#include <algorithm>
#include <cmath>
#include <utility>

using OpenMM::ComputeContext;
using OpenMM::ContextSelector;

namespace fastnb {

// With several devices, OpenMM calls it on each one's own thread.
struct GpuRuntime::Finisher : ComputeContext::ForcePostComputation {
    Finisher(std::weak_ptr<GpuRuntime> runtime, size_t device)
        : runtime(std::move(runtime)), device(device) {}
    double computeForceAndEnergy(bool /*forces*/, bool /*energy*/, int /*groups*/) override {
        if (const auto alive = runtime.lock())
            alive->finish(device);
        return 0;
    }
    const std::weak_ptr<GpuRuntime> runtime;
    const size_t device;
};

// Also the way from a Context to its runtimes.
struct GpuRuntime::Listener : ComputeContext::ReorderListener {
    explicit Listener(std::weak_ptr<GpuRuntime> runtime) : runtime(std::move(runtime)) {}
    void execute() override {
        if (const auto alive = runtime.lock())
            alive->atomsWereReordered();
    }
    const std::weak_ptr<GpuRuntime> runtime;
};

GpuRuntime::GpuRuntime(const RuntimeRequest &request, const std::vector<GpuPlatform> &platforms)
    : context(request.context), isPeriodic(request.isPeriodic),
      positionsAreShared(request.positionsAreShared),
      reorderClock(platforms[0].compute, !request.stockOrderInUse), progress(platforms.size()) {
    for (const GpuPlatform &platform : platforms)
        ownDevices.push_back(std::make_unique<GpuDevice>(platform, isPeriodic));
    if (platforms.size() > 1)
        domains.emplace(ownDevices, platforms[0].repeatability != REPEATS_ALWAYS);
    if (openmmIsInitialized())
        atomsWereReordered();
}

std::shared_ptr<GpuRuntime> GpuRuntime::of(const RuntimeRequest &request) {
    const std::vector<GpuPlatform> platforms = gpuPlatformsOf(request.context);
    for (const auto *const listener : platforms[0].compute.getReorderListeners()) {
        const auto *const own = dynamic_cast<const Listener *>(listener);
        auto runtime = own != nullptr ? own->runtime.lock() : nullptr;
        if (runtime && runtime->isPeriodic == request.isPeriodic)
            return runtime;
    }
    auto runtime = std::make_shared<GpuRuntime>(request, platforms);
    runtime->compute().addReorderListener(new Listener(runtime));
    for (size_t i = 0; i < platforms.size(); i++)
        platforms[i].compute.addPostComputation(new Finisher(runtime, i));
    return runtime;
}

GpuRuntime::Member::Member(const RuntimeRequest &request, std::optional<unsigned> groups,
                           std::function<void()> onReorder)
    : runtime(of(request)), groups(groups), onReorder(std::move(onReorder)) {
    runtime->waitForWorkers();
    runtime->members.push_back(this);
}

GpuRuntime::Member::~Member() {
    runtime->members.erase(std::find(runtime->members.begin(), runtime->members.end(), this));
}

Box GpuRuntime::box() const {
    OpenMM::Vec3 vectors[3];
    compute().getPeriodicBoxVectors(vectors[0], vectors[1], vectors[2]);
    return toBox(vectors);
}

void GpuRuntime::waitForWorkers() const {
    for (size_t i = 0; domains && i < ownDevices.size(); i++)
        ownDevices[i]->compute().getWorkThread().flush();
}

void GpuRuntime::atomsWereReordered() {
    waitForWorkers();
    for (const auto &device : ownDevices)
        runtime_atoms_reordered(device->runtime(), compute().getAtomIndex().data());
    if (domains)
        domains->atomsWereReordered();
    needsInspection = true;
    for (const Member *const member : members)
        if (member->onReorder)
            member->onReorder();
}

// A reorder wraps molecules into the box, which saves the bits of coordinates that have grown large. A
// barostat's next trial would undo that. Without a box, it brings the grid back to where the atoms are.
bool GpuRuntime::reorderIsUseful() const {
    constexpr double FAR_IN_BOXES = 1.5;
    if (!isPeriodic)
        return true;
    if ((habitsOf(context) & CHANGES_BOX) != 0)
        return false;
    const Box present = box();
    const auto positions = ownDevices[0]->downloadPositions();
    for (size_t atom = 0; atom < size_t(compute().getNumAtoms()); atom++)
        for (size_t axis = 0; axis < 3; axis++)
            if (std::abs(positions.get()[4 * atom + axis]) > FAR_IN_BOXES * present.vectors[axis][axis])
                return true;
    return false;
}

void GpuRuntime::open(bool forces, bool energy) {
    const Evaluation evaluation = {box(), forces, energy};
    needsInspection = needsInspection || reorderClock.positionsWereSet();
    hasDomains = false;
    for (Member *const member : members)
        member->hasSelected = false;
    for (size_t i = 0; i < ownDevices.size(); i++) {
        GpuDevice &device = *ownDevices[i];
        // OpenMM reports one device's failure while the later ones still work, and their energy may have
        // landed in this evaluation's sum.
        if (progress[i].evaluation && domains)
            compute().setForcesValid(false);
        progress[i] = {device.compute().getComputeForceCount(), false, needsInspection};
        device.call(runtime_open, device.runtime(), device.openmmBuffers(), &evaluation);
    }
}

void GpuRuntime::select(Member &member, bool forces, bool energy, bool hasPairs,
                        const std::function<void(size_t)> &onDevice) {
    waitForWorkers();
    if (progress[0].evaluation != compute().getComputeForceCount())
        open(forces, energy);
    if (progress[0].isLaunched)
        throw Error(FASTNB_DEVICE, "a force joined an evaluation that was already running");
    if (domains && hasPairs && (forces || energy) && !std::exchange(hasDomains, true)) {
        const Box present = box();
        domains->prepare(isPeriodic ? &present : nullptr);
    }
    for (size_t i = 0; i < ownDevices.size(); i++) {
        const ContextSelector selector(ownDevices[i]->compute());
        onDevice(i);
    }
    member.hasSelected = true;
    if (progress[0].evaluation == heldEvaluation)
        return;
    const auto evaluated = unsigned(context.getLastForceGroups());
    if (std::any_of(members.begin(), members.end(), [&](const Member *other) {
            return !other->hasSelected && (!other->groups || (*other->groups & evaluated) != 0);
        }))
        return;
    for (size_t i = 0; i < ownDevices.size(); i++) {
        progress[i].isLaunched = true;
        ownDevices[i]->call(runtime_launch, ownDevices[i]->runtime());
        if (positionsAreShared)
            ownDevices[i]->call(runtime_join, ownDevices[i]->runtime());
    }
}

// OpenMM has made the device current.
void GpuRuntime::finish(size_t device) {
    Progress &own = progress[device];
    ComputeContext &host = ownDevices[device]->compute();
    Runtime *const runtime = ownDevices[device]->runtime();
    if (device == 0) {
        needsInspection = needsInspection || reorderClock.positionsWereSet();
        reorderClock.endEvaluation([this] { return reorderIsUseful(); });
    }
    if (own.evaluation != host.getComputeForceCount())
        return;
    if (!own.isLaunched) // an expected force was left out
        check(runtime_launch(runtime));
    const bool hasResults = runtime_is_launched(runtime);
    bool repeat = false;
    check(runtime_finish(runtime, own.inspects, &repeat));
    own.evaluation.reset();
    if (repeat)
        host.setForcesValid(false);
    if (device == 0 && hasResults)
        needsInspection = false;
}

std::shared_ptr<GpuRuntime> GpuRuntime::soleOf(ComputeContext &compute) {
    std::shared_ptr<GpuRuntime> sole;
    for (const auto *const listener : compute.getReorderListeners()) {
        const auto *const own = dynamic_cast<const Listener *>(listener);
        auto runtime = own != nullptr ? own->runtime.lock() : nullptr;
        if (runtime && std::exchange(sole, std::move(runtime)))
            return nullptr;
    }
    return sole;
}

void GpuRuntime::exportResults() {
    if (progress[0].evaluation != compute().getComputeForceCount())
        return;
    GpuDevice &device = *ownDevices[0];
    if (!std::exchange(progress[0].isLaunched, true))
        device.call(runtime_launch, device.runtime());
    device.call(runtime_export, device.runtime());
}

bool GpuRuntime::isReadyToStep() const {
    return !needsInspection && !reorderClock.positionsWereSet() && runtime_can_step(ownDevices[0]->runtime());
}

bool GpuRuntime::holdsTerms() const {
    return progress[0].evaluation == heldEvaluation && runtime_has_task(ownDevices[0]->runtime());
}

Runtime *GpuRuntime::releaseHeld() {
    reorderClock.endEvaluation([this] { return reorderIsUseful(); });
    progress[0].evaluation.reset();
    return ownDevices[0]->runtime();
}

bool GpuRuntime::isReadyToQuery() const {
    return runtime_can_step(ownDevices[0]->runtime());
}

Runtime *GpuRuntime::launchHeld() {
    progress[0].isLaunched = true;
    return ownDevices[0]->runtime();
}

// The other devices get positions only in an evaluation, so the first does all of this.
std::vector<OpenMM::Vec3>
GpuRuntime::analyze(const std::function<void(GpuDevice &device, double *forces)> &run) {
    waitForWorkers();
    if (domains)
        domains->giveAllToFirst();
    std::vector<OpenMM::Vec3> reordered(compute().getNumAtoms()), forces(reordered.size());
    run(*ownDevices[0], coordinates(reordered));
    const std::vector<int> &atoms = compute().getAtomIndex();
    for (size_t i = 0; i < forces.size(); i++)
        forces[atoms[i]] = reordered[i];
    return forces;
}

void GpuRuntime::timeStages(bool on) {
    waitForWorkers();
    if (domains)
        domains->setUserTiming(on);
    for (const auto &device : ownDevices)
        device->call(runtime_time_stages, device->runtime(), on);
}

std::optional<std::string> GpuRuntime::describeDomains() const {
    return domains ? std::optional(domains->describe()) : std::nullopt;
}

} // namespace fastnb
