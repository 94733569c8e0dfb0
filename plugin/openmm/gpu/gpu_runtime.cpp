#include "openmm/gpu/gpu_runtime.h"

#include "openmm/compat/kernel_habits.h"

#include <algorithm>
#include <cmath>
#include <utility>

using OpenMM::ComputeContext;

namespace fastnb {

GpuRuntime::GpuRuntime(OpenMM::ContextImpl &context, GpuDevices devices, const RuntimeSetup &kind,
                       bool isDeterministic)
    : isPeriodic(kind.is_periodic), hasPairs(!kind.has_no_pairs), context(context),
      ownDevices(std::move(devices)), reorderClock(compute()), progress(ownDevices.size()) {
    if (ownDevices.size() > 1)
        domains.emplace(ownDevices, !isDeterministic);
    if (openmmIsInitialized())
        atomsWereReordered();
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
    for (const Client *const client : clients)
        if (client->onReorder)
            client->onReorder();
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

// OpenMM's reorder is also its only look for a NaN, which after a blow-up must come as soon as on stock.
void GpuRuntime::endEvaluation() {
    const bool mayDelay = mayDelayReorders && hasClients() && !runtime_is_blown_up(ownDevices[0]->runtime());
    reorderClock.endEvaluation(mayDelay, [this] { return reorderIsUseful(); });
}

void GpuRuntime::open(bool forces, bool energy, bool holds) {
    const Evaluation evaluation = {box(), forces, energy};
    needsInspection = needsInspection || reorderClock.positionsWereSet();
    if (needsInspection && runtime_is_blown_up(ownDevices[0]->runtime()))
        atomsWereReordered(); // for a grid that fits the new positions
    isHeld = holds;
    hasDomains = false;
    for (Client *const client : clients)
        client->hasSelected = false;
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

void GpuRuntime::select(Client &client, bool forces, bool energy, bool selectsPairs,
                        const std::function<void(size_t)> &onDevice) {
    waitForWorkers();
    if (progress[0].evaluation != compute().getComputeForceCount())
        open(forces, energy);
    if (progress[0].isLaunched)
        throw Error(FASTNB_DEVICE, "a force joined an evaluation that was already running");
    if (domains && selectsPairs && (forces || energy) && !std::exchange(hasDomains, true)) {
        const Box present = box();
        domains->prepare(isPeriodic ? &present : nullptr);
    }
    for (size_t i = 0; i < ownDevices.size(); i++) {
        const DeviceSelector selector(ownDevices[i]->compute());
        onDevice(i);
    }
    client.hasSelected = true;
    if (isHeld)
        return;
    const auto evaluated = unsigned(context.getLastForceGroups());
    if (std::any_of(clients.begin(), clients.end(), [&](const Client *other) {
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
    ComputeContext &openmm = ownDevices[device]->compute();
    Runtime *const runtime = ownDevices[device]->runtime();
    if (device == 0) {
        needsInspection = needsInspection || reorderClock.positionsWereSet();
        endEvaluation();
    }
    if (own.evaluation != openmm.getComputeForceCount())
        return;
    if (!own.isLaunched) // there is no pair force, or an expected one was left out
        check(runtime_launch(runtime));
    const bool hasResults = runtime_is_launched(runtime);
    bool repeat = false;
    check(runtime_finish(runtime, own.inspects, &repeat));
    own.evaluation.reset();
    if (repeat)
        openmm.setForcesValid(false);
    if (device == 0 && hasResults)
        needsInspection = false;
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
    return clients.empty() || (!needsInspection && !reorderClock.positionsWereSet());
}

void GpuRuntime::handOver(bool endsIt) {
    progress[0].isLaunched = true;
    if (endsIt) {
        endEvaluation();
        progress[0].evaluation.reset();
    }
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
