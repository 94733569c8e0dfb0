// What the forces of one Context share: a runtime on each device, and its place in OpenMM's evaluation.
#pragma once

#include "openmm/compat/reorder_clock.h"
#include "openmm/gpu/domain_keeper.h"

#include <openmm/internal/ContextImpl.h>

#include <functional>
#include <optional>

namespace fastnb {

struct RuntimeRequest {
    OpenMM::ContextImpl &context;
    bool isPeriodic; // the sort depends on it, so forces that differ in this have two runtimes
    bool stockOrderInUse, positionsAreShared;
};

// OpenMM executes its forces one by one. Each of ours selects its terms; the last that is expected launches
// them all, and a post-computation adds the results.
class GpuRuntime {
public:
    // A force's share in the runtime, which lives as long as any.
    class Member;

    GpuRuntime(const RuntimeRequest &request, const std::vector<GpuPlatform> &platforms);

    const GpuDevices &devices() const { return ownDevices; }
    OpenMM::ComputeContext &compute() const { return ownDevices[0]->compute(); } // of the first device
    Box box() const;
    // After that, OpenMM takes no new interactions, derivatives or ComputeForceInfos.
    bool openmmIsInitialized() const { return compute().getEnergyBuffer().isInitialized(); }

    // Call before touching a device. All but the end of an evaluation runs on the caller's thread, so the
    // devices can share a model.
    void waitForWorkers() const;

    // Runs an evaluation apart on the first device, which sets three doubles an atom, and gives them by
    // particle.
    std::vector<OpenMM::Vec3> analyze(const std::function<void(GpuDevice &device, double *forces)> &run);

    // These serve a Context on one device. The first gives null unless that has just one runtime.
    static std::shared_ptr<GpuRuntime> soleOf(OpenMM::ComputeContext &compute);
    // Adds the open evaluation's results to OpenMM's buffers ahead of its finish, which waits for the device.
    void exportResults();
    // Whether the next evaluation may be part of a whole step, which takes the place of its launch and
    // finish.
    bool isReadyToStep() const;
    // Once OpenMM has counted the evaluation. The forces then select their terms and launch nothing.
    void holdLaunch() { heldEvaluation = compute().getComputeForceCount(); }
    bool holdsTerms() const;
    // Gives the runtime for the step to run on.
    Runtime *releaseHeld();
    // The same for an evaluation of the energy alone, which is finished as usual.
    bool isReadyToQuery() const;
    Runtime *launchHeld();

    void timeStages(bool on);
    std::optional<std::string> describeDomains() const;

    // The fourth component of OpenMM's positions, after the force that OpenMM gave it to has left.
    bool chargesAreFree = false;

private:
    // OpenMM owns these two.
    struct Finisher;
    struct Listener;

    static std::shared_ptr<GpuRuntime> of(const RuntimeRequest &request);

    void open(bool forces, bool energy);
    void select(Member &member, bool forces, bool energy, bool hasPairs,
                const std::function<void(size_t)> &onDevice);
    void finish(size_t device);
    void atomsWereReordered();
    bool reorderIsUseful() const;

    OpenMM::ContextImpl &context;
    const bool isPeriodic, positionsAreShared;
    GpuDevices ownDevices;
    std::optional<DomainKeeper> domains; // with several devices
    ReorderClock reorderClock;
    std::vector<Member *> members;

    // Of each device, since OpenMM finishes each on a thread of its own.
    struct Progress {
        std::optional<int> evaluation; // that is open, by OpenMM's count
        bool isLaunched = false, inspects = false;
    };
    std::vector<Progress> progress;
    std::optional<int> heldEvaluation;
    bool needsInspection = true, hasDomains = false;
};

class GpuRuntime::Member {
public:
    // `groups` is a mask of those whose evaluation executes the force, or nothing if each evaluation does.
    Member(const RuntimeRequest &request, std::optional<unsigned> groups,
           std::function<void()> onReorder = {});
    Member(const Member &) = delete;
    Member &operator=(const Member &) = delete;
    ~Member();

    GpuRuntime *operator->() const { return runtime.get(); }

    // From the force's execute. `onDevice` selects its terms on the device of that number, which is current.
    void select(bool forces, bool energy, bool hasPairs, const std::function<void(size_t)> &onDevice) {
        runtime->select(*this, forces, energy, hasPairs, onDevice);
    }

private:
    friend GpuRuntime;

    const std::shared_ptr<GpuRuntime> runtime;
    const std::optional<unsigned> groups;
    const std::function<void()> onReorder;
    bool hasSelected = false;
};

} // namespace fastnb
